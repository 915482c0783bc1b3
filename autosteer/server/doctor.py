"""What this machine has of what AutoSteer needs, with a fix for each thing it lacks."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autosteer.agents.adapters import BUILT_IN, DEFAULT
from autosteer.agents.table import CLAUDE
from autosteer.config.settings import Settings
from autosteer.git.version import INSTALL_HINT, require_recent
from autosteer.sessions.chat.agents import ChatAgent, chat_agents
from autosteer.sessions.presets import find_preset, is_native, missing_command, offered
from autosteer.store.database import Database
from autosteer.system.desktop import IS_MAC, WEB_VIEW_HINT
from autosteer.system.environment import user_shell
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.paths import own_command
from autosteer.system.sandbox import IS_POSSIBLE, require_sandbox

TIMEOUT_SECONDS = 15
_PROGRAMS = {"claude": CLAUDE.id, "login": CLAUDE.id}

Look = tuple[str, str, bool, Callable[[], str]]
"""A check's id and title, whether it is needed, and what finds its detail."""


class Diagnosis(Model):
    id: str
    title: str
    ok: bool
    needed: bool  # False when AutoSteer can do its job without it
    detail: str
    fix: str = ""
    program: str | None = None  # the agent that it is about


def examine(
    settings: Settings, database: Database, env: Mapping[str, str], shell_problem: Problem | None
) -> list[Diagnosis]:
    def claude() -> str:
        return DEFAULT.find_program(settings.current(), env)

    claude_needed = not _has_another_agent(settings, env)
    config = settings.current()
    uses_claude = ChatAgent(DEFAULT).is_wanted(config, env)
    claude_checks: list[Look] = [
        ("claude", "Claude Code", claude_needed, lambda: _claude(claude(), env)),
        ("login", "Claude login", claude_needed, lambda: _login(claude(), env)),
    ]
    checks: list[Look] = [
        ("shell", "Login shell", False, lambda: _shell(shell_problem, env)),
        ("git", "git", True, lambda: _git(env)),
        *(claude_checks if uses_claude or claude_needed else []),
        ("agents", "Agents", False, lambda: _agents(settings, env)),
        *[("sandbox", "Sandbox", False, lambda: _sandbox(env))] * IS_POSSIBLE,
        ("window", "Web view", False, lambda: _web_view(env)),
        ("settings", "Settings", True, lambda: _settings(settings)),
        ("store", "Database", False, lambda: _store(database)),
    ]
    with ThreadPoolExecutor(len(checks)) as pool:
        results = pool.map(lambda check: _run(*check), checks)
        return [each.model_copy(update={"program": _PROGRAMS.get(each.id)}) for each in results]


def _run(id: str, title: str, needed: bool, look: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(id=id, title=title, ok=True, needed=needed, detail=look())
    except Problem as problem:
        detail, fix = problem.message, problem.hint
        return Diagnosis(id=id, title=title, ok=False, needed=needed, detail=detail, fix=fix)


def _output(argv: list[str], env: Mapping[str, str], hint: str) -> str:
    try:
        done = subprocess.run(
            argv,
            env=env,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Problem(f"`{' '.join(argv)}` does not run: {error}.", hint) from None
    return (done.stdout or done.stderr).decode(errors="replace").strip()


def _shell(problem: Problem | None, env: Mapping[str, str]) -> str:
    if problem:
        raise problem
    return user_shell(env)


def _sandbox(env: Mapping[str, str]) -> str:
    owns = [each.sandbox for each in BUILT_IN if each.sandbox]
    require_sandbox(env, *(name for own in owns for name in own.NEEDS))
    widening = [each for own in owns for each in own.widenings(env, Path(os.devnull))]
    return f"It works, but may be widened by {', '.join(widening)}" if widening else "It works"


def _git(env: Mapping[str, str]) -> str:
    require_recent(version := _output(["git", "--version"], env, INSTALL_HINT))
    return version


def _claude(program: str, env: Mapping[str, str]) -> str:
    hint = "Install Claude Code again."
    version = _output([program, "--version"], env, hint)
    if not re.match(r"\d+\.\d+", version):
        raise Problem(f"{program} does not say its version: {version[:200]}", hint)
    return f"{version.split()[0]} at {program}"


def _login(program: str, env: Mapping[str, str]) -> str:
    hint = DEFAULT.program.login_hint
    try:
        status = json.loads(_output([program, "auth", "status"], env, hint))
        if status["loggedIn"]:
            return f"Logged in ({status.get('authMethod', 'unknown method')})"
    except (ValueError, KeyError, TypeError):
        raise Problem("Claude Code does not say whether it is logged in.", hint) from None
    raise Problem("Claude Code is not logged in.", hint)


def _agents(settings: Settings, env: Mapping[str, str]) -> str:
    config = settings.current()
    presets = offered(config, env, Path.home())
    for preset in presets:
        if not preset.installed and not preset.command.startswith("."):  # That is in a project.
            raise missing_command(find_preset(config, preset.id))
    chats = (agent for agent in chat_agents(config) if agent.is_installed(config, env, Path.home()))
    names = [*(preset.name for preset in presets), *(agent.name for agent in chats)]
    return ", ".join(dict.fromkeys(names)) or "None"


def _has_another_agent(settings: Settings, env: Mapping[str, str]) -> bool:
    config = settings.current()
    others = (agent for agent in chat_agents(config) if agent.adapter is not DEFAULT)
    return any(agent.is_installed(config, env, Path.home()) for agent in others) or any(
        choice.program != CLAUDE.id or not is_native(find_preset(config, choice.id), config)
        for choice in offered(config, env, Path.home())
        if choice.installed
    )


def _web_view(env: Mapping[str, str]) -> str:
    """Check the web view in a process of its own, so that the server never loads GLib."""
    if IS_MAC:
        return "WebKit"
    found = _output(own_command("web-view"), env, WEB_VIEW_HINT)
    if not found.startswith("WebKitGTK"):
        raise Problem(f"AutoSteer can only open in a browser: {found}.", WEB_VIEW_HINT)
    return found


def _store(database: Database) -> str:
    if problems := database.problems():
        raise Problem(" ".join(problems))
    return "No damage has been found"


def _settings(settings: Settings) -> str:
    if problems := settings.problems():
        raise Problem(" ".join(problems), "Correct the file; it is read again when you save it.")
    return ", ".join(str(file) for file in settings.files if file.exists()) or "Defaults"
