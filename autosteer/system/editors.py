"""Opening a folder in the user's editor."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from autosteer.system import desktop, wsl
from autosteer.system.errors import Problem
from autosteer.system.paths import Home

_LIKE_VS_CODE = ("code", "cursor", "windsurf", "codium", "code-insiders")
_KNOWN = (*_LIKE_VS_CODE, "zed", "subl", "idea", "pycharm")
# On macOS, an editor's command is on the PATH only if the user has put it there.
_IN_MAC_APPS = (
    "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
    "/Applications/Cursor.app/Contents/Resources/app/bin/cursor",
    "/Applications/Sublime Text.app/Contents/SharedSupport/bin/subl",
)
_HINT = "Name your editor's command with `autosteer config set settings.editor code`."


def open_folder(chosen: str | None, path: str, env: Mapping[str, str]) -> None:
    """With no editor chosen or found, the file manager shows it."""
    command = _find(chosen, env)
    if not command:
        desktop.open_address(path, env)
    elif wsl.is_wsl() and command[0].endswith(".exe"):
        desktop.launch([*command, wsl.windows_path(path)], env, _HINT)
    else:
        desktop.launch([*command, path], env, _HINT)


def open_remote_folder(home: Home, host: str, path: str) -> None:
    """The editor comes from this machine's settings: a remote server must not name a command."""
    chosen = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        chosen = json.loads(home.settings.read_bytes())["settings"]["editor"]
    command = _find(chosen, os.environ)
    name, place = Path(command[0]).stem if command else "", quote(f"/{path.lstrip('/')}")
    if name in _LIKE_VS_CODE:
        target = [f"--folder-uri=vscode-remote://ssh-remote+{host}{place}"]
    elif name == "zed":
        target = [f"ssh://{host}{place}"]
    else:
        message = f"Opening a folder on {host} needs VS Code, one of its forks, or Zed."
        raise Problem(message, f"Install one on this machine. {_HINT}")
    desktop.launch([*command, *target], os.environ, _HINT)


def _find(chosen: str | None, env: Mapping[str, str]) -> list[str]:
    if chosen:
        try:
            return shlex.split(chosen)
        except ValueError as error:
            raise Problem(f"settings.editor cannot be read: {error}.", _HINT) from None
    found = (shutil.which(name, path=env.get("PATH")) for name in (*_KNOWN, *_IN_MAC_APPS))
    return list(filter(None, found))[:1]
