"""Opening a folder, or a file at a line, in the user's editor."""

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
_JETBRAINS = ("idea", "pycharm", "webstorm", "goland", "clion", "phpstorm", "rubymine", "rider")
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
    if command:
        desktop.launch([*command, _as_seen_by(command, path)], env, _HINT)
    else:
        desktop.open_address(path, env)


def open_file(chosen: str | None, path: str, line: int, env: Mapping[str, str]) -> None:
    """It is never handed to the desktop, which would run a script or a launcher."""
    command = _find(chosen, env)
    if not command:
        raise Problem("No editor was found.", _HINT)
    name, path = _name(command), _as_seen_by(command, path)
    if name in _LIKE_VS_CODE:
        target = ["--goto", f"{path}:{line}"]
    elif name in ("zed", "subl"):
        target = [f"{path}:{line}"]
    elif name.removesuffix("64") in _JETBRAINS:
        target = ["--line", str(line), path]
    else:
        target = [path]
    desktop.launch([*command, *target], env, _HINT)


def open_remote(home: Home, host: str, path: str, line: int | None) -> None:
    """Open a folder, or with `line` a file.

    The editor comes from this machine's settings: a remote server must not name a command.
    """
    chosen = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        chosen = json.loads(home.settings.read_bytes())["settings"]["editor"]
    command, path = _find(chosen, os.environ), f"/{path.lstrip('/')}"
    name = _name(command)
    if name in _LIKE_VS_CODE and line:
        target = ["--remote", f"ssh-remote+{host}", "--goto", f"{path}:{line}"]
    elif name in _LIKE_VS_CODE:
        target = [f"--folder-uri=vscode-remote://ssh-remote+{host}{quote(path)}"]
    elif name == "zed":
        target = [f"ssh://{host}{quote(path)}" + (f":{line}" if line else "")]
    else:
        message = f"Opening files on {host} needs VS Code, one of its forks, or Zed."
        raise Problem(message, f"Install one on this machine. {_HINT}")
    desktop.launch([*command, *target], os.environ, _HINT)


def _name(command: list[str]) -> str:
    return Path(command[0]).stem.lower() if command else ""


def _as_seen_by(command: list[str], path: str) -> str:
    return wsl.windows_path(path) if wsl.is_wsl() and command[0].endswith(".exe") else path


def _find(chosen: str | None, env: Mapping[str, str]) -> list[str]:
    if chosen:
        try:
            return shlex.split(chosen)
        except ValueError as error:
            raise Problem(f"settings.editor cannot be read: {error}.", _HINT) from None
    found = (shutil.which(name, path=env.get("PATH")) for name in (*_KNOWN, *_IN_MAC_APPS))
    return list(filter(None, found))[:1]
