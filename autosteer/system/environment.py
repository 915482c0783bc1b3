"""The environment that a child process gets. Clients import this, so it must load fast."""

import os
import threading
from collections.abc import Mapping

RUN_MARKER = "AUTOSTEER_RUN"
_PRIVATE_NAMES = "AUTOSTEER_PRIVATE_VARIABLES"

# What an agent sets for the commands it runs. A Claude that inherits these takes itself for a
# nested one and saves no conversation.
_AGENT_MARKS = frozenset(
    {
        "AI_AGENT",
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_EXECPATH",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_SSE_PORT",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
        "CODEX_SANDBOX",
        "CODEX_SANDBOX_NETWORK_DISABLED",
        "CODEX_THREAD_ID",
        "CURSOR_AGENT",
        "GEMINI_CLI",
        "OPENCODE",
    }
)
# These say where the client is, and would point a child at the wrong folder or checkout.
_CLIENT_PLACE = frozenset(
    {"_", "PWD", "OLDPWD", "SHLVL", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}
)
# A bundle that changes one of these keeps the user's value in NAME_ORIG, as PyInstaller does.
_BUNDLE_PATHS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH")
# The login shell starts from these alone, so nothing in its result comes from a client.
_IDENTITY = ("HOME", "USER", "LOGNAME", "SHELL", "ZDOTDIR", "XDG_CONFIG_HOME")
_SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


class Environments:
    """Joins a client's environment with what the user's login shell adds."""

    def __init__(self, server_env: Mapping[str, str] = os.environ, timeout: float = 5.0) -> None:
        self._login: dict[str, str] = {}
        identity = {name: server_env[name] for name in _IDENTITY if name in server_env}
        self._reader = threading.Thread(
            target=lambda: self._login.update(_read_login_shell(identity, timeout)),
            name="login-shell",
            daemon=True,
        )
        self._reader.start()

    def for_child(self, client_env: Mapping[str, str]) -> dict[str, str]:
        """Right after the server starts, this waits for the login shell, up to the time limit."""
        self._reader.join()
        client = for_user_program(client_env)
        env = {**self._login, **client}
        login_path, client_path = _path_entries(self._login), _path_entries(client)
        entries = [entry for entry in client_path if entry not in login_path] + login_path
        env["PATH"] = os.pathsep.join(entries) or _SYSTEM_PATH
        return {name: value for name, value in env.items() if name not in _CLIENT_PLACE}


def without_session_marks(env: Mapping[str, str]) -> dict[str, str]:
    """Drop what ties a process to the session, agent or window that started it."""
    dropped = {RUN_MARKER, _PRIVATE_NAMES, *_AGENT_MARKS, *env.get(_PRIVATE_NAMES, "").split()}
    if "CLAUDECODE" in env and env.get("GIT_EDITOR") == "true":
        dropped.add("GIT_EDITOR")
    return {name: value for name, value in env.items() if name not in dropped}


def for_user_program(env: Mapping[str, str]) -> dict[str, str]:
    """The environment as it was before our session marks and our bundle were added to it."""
    result = without_session_marks(env)
    if bundle := result.get("_PYI_APPLICATION_HOME_DIR"):
        for name, value in list(result.items()):
            entries = value.split(os.pathsep)
            kept = [entry for entry in entries if not f"{entry}/".startswith(f"{bundle}/")]
            if name.startswith(("_PYI_", "PYINSTALLER_")) or not kept:
                del result[name]
            else:
                result[name] = os.pathsep.join(kept)
    for name in _BUNDLE_PATHS:
        if f"{name}_ORIG" in result:
            result[name] = result.pop(f"{name}_ORIG")
    return result


def set_privately(name: str, value: str) -> None:
    """Set a variable for this process, unless the user has, and keep it from their programs."""
    if name not in os.environ:
        os.environ[name] = value
        os.environ[_PRIVATE_NAMES] = f"{os.environ.get(_PRIVATE_NAMES, '')} {name}"


def user_shell(env: Mapping[str, str]) -> str:
    import pwd

    if shell := env.get("SHELL"):
        return shell
    try:
        return pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    except KeyError:  # A container may run under a user id that has no account.
        return "/bin/sh"


def _path_entries(env: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(filter(None, env.get("PATH", "").split(os.pathsep))))


def _read_login_shell(identity: dict[str, str], timeout: float) -> dict[str, str]:
    """Run the profile, then the interactive rc file, as a desktop and its terminal do.

    Each stage writes to a file, so a banner cannot get into the result, and an rc file that
    hangs costs only its own additions.
    """
    import logging
    import shlex
    import signal
    import subprocess
    import tempfile
    from pathlib import Path

    shell = user_shell(identity)
    with tempfile.TemporaryDirectory(prefix="autosteer-") as folder:
        stages = [Path(folder, "profile"), Path(folder, "rc")]
        profile, rc = (f"/usr/bin/env -0 > {shlex.quote(str(file))}" for file in stages)
        process = subprocess.Popen(
            [
                "/usr/bin/env",
                shell,
                "-l",
                "-c",
                f"{profile}; exec {shlex.join([shell, '-ic', rc])}",
            ],
            env={**identity, "PATH": _SYSTEM_PATH},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        dumps = [os.fsdecode(file.read_bytes()) for file in stages if file.exists()]
    if len(dumps) < len(stages):
        logging.getLogger(__name__).warning(
            "%s did not get through its start-up files within %g s; agents may lack their PATH",
            shell,
            timeout,
        )
    pairs = (entry.partition("=") for dump in dumps for entry in dump.split("\0") if entry)
    return without_session_marks({name: value for name, _, value in pairs})
