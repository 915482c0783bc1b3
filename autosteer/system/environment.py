"""The environment that a child process gets. Clients import this, so it must load fast."""

import os
import sys
import threading
from collections.abc import Mapping

from autosteer.system.errors import Problem

RUN_MARKER = "AUTOSTEER_RUN"
UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"  # macOS 14 lacks the latter.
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
_SSH_AGENT = "SSH_AUTH_SOCK"
# In the sockets of the SSH agents that launchd and GNOME give to every program.
_DESKTOP_SSH_AGENTS = ("/com.apple.launchd.", "/keyring/ssh", "/gcr/ssh")


class Environments:
    """Joins a client's environment with what the user's login shell adds."""

    def __init__(self, server_env: Mapping[str, str] = os.environ, timeout: float = 5.0) -> None:
        from autosteer.system.login_shell import LoginShell

        # An rc file that finds no SSH agent often starts an empty one.
        names = (*_IDENTITY, _SSH_AGENT) if _has_desktop_ssh_agent(server_env) else _IDENTITY
        identity = {name: server_env[name] for name in names if name in server_env}
        self._shell = LoginShell(user_shell(identity), identity)
        self._reader = threading.Thread(
            target=self._shell.read, args=(timeout,), name="login-shell", daemon=True
        )
        self._reader.start()

    def for_child(self, client_env: Mapping[str, str]) -> dict[str, str]:
        """Right after the server starts, this waits for the login shell, up to the time limit.

        What a person gave the client wins over the shell, which wins over what the desktop gave.
        """
        self._reader.join()
        login, client = without_session_marks(self._shell.env), for_user_program(client_env)
        env = client | login if _is_from_launcher(client) else login | client
        if _has_desktop_ssh_agent(client) and _SSH_AGENT in login:
            env[_SSH_AGENT] = login[_SSH_AGENT]
        entries = _joined_path(_path_entries(login), _path_entries(client))
        env["PATH"] = os.pathsep.join(entries) or self._shell.FIRST_PATH
        return {name: value for name, value in env.items() if name not in _CLIENT_PLACE}

    def shell_problem(self) -> Problem | None:
        """Why children lack what the user's start-up files set, if they do."""
        self._reader.join()
        return self._shell.problem

    def explain(self, problem: Problem) -> Problem:
        """A command that was not found may be installed, in a folder that we never learned of."""
        cause = self.shell_problem() if problem.code == "no_command" else None
        if not cause or cause.message in problem.hint:
            return problem
        return Problem(problem.message, f"{cause} If that is not it: {problem.hint}", problem.code)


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


def _joined_path(login: list[str], client: list[str]) -> list[str]:
    """The shell's order, with the client's other entries where the client has them.

    An active virtual environment stays in front, and the Windows folders of WSL stay behind.
    """
    joined = list(login)
    for at, entry in enumerate(client):
        if entry in login:
            continue
        if set(client[:at]).isdisjoint(login):
            joined.insert(at, entry)
        else:
            later = (joined.index(each) for each in client[at:] if each in login)
            joined.insert(min(later, default=len(joined)), entry)
    return joined


def _is_from_launcher(env: Mapping[str, str]) -> bool:
    """Whether the Dock, a menu or the like started it.

    A terminal that one started has its marks too.
    """
    from_dock = env.get("XPC_SERVICE_NAME", "").startswith("application.")
    return "TERM" not in env and (from_dock or "GIO_LAUNCHED_DESKTOP_FILE" in env)


def _has_desktop_ssh_agent(env: Mapping[str, str]) -> bool:
    return any(mark in env.get(_SSH_AGENT, "") for mark in _DESKTOP_SSH_AGENTS)
