"""What a session in Sandboxed mode needs, and what must not widen it."""

from pathlib import Path

from autosteer.agents.adapter import OwnSandbox
from autosteer.agents.adapters import ADAPTERS
from autosteer.config.schema import Config, Preset
from autosteer.sessions.containers import Container
from autosteer.sessions.model import Env
from autosteer.system.errors import Problem
from autosteer.system.sandbox import require_sandbox
from autosteer.system.words import some_of

WIDENED = "These settings may widen the sandbox"
_WIDENING_COMMANDS = ("/add-dir", "/cd", "/sandbox", "/permissions", "/config")


def sandbox_of(program: str, name: str) -> OwnSandbox:
    if program in ADAPTERS and (own := ADAPTERS[program].sandbox):
        return own
    able = " and ".join(each.program.name for each in ADAPTERS.values() if each.sandbox)
    raise Problem(f"{name} has no mode 'sandboxed'.", f"Only {able} have it.", "bad_input")


def require_able(program: str, name: str, config: Config, env: Env) -> None:
    """Raise unless this agent can be sandboxed, in this project and on this machine."""
    own = sandbox_of(program, name)
    if Container.of(config.devcontainer):
        cause = "Sandboxed mode does not work in a devcontainer."
        raise Problem(cause, "Choose another mode, or remove the devcontainer.", "bad_input")
    require_sandbox(env, *own.NEEDS)


def require_bare(preset: Preset, is_native: bool) -> None:
    """Any argument or wrapper of a preset's could switch the sandbox off."""
    if preset.args or preset.fallback_args or not is_native:
        cause = f"The preset '{preset.name}' has its own command line, so it cannot be sandboxed."
        raise Problem(cause, "Use the agent's built-in preset, or a chat.", "bad_input")


def widening_notice(program: str, env: Env, folder: Path) -> str:
    found = list(sandbox_of(program, program).widenings(env, folder))
    return f"{WIDENED}: {some_of(found, 10)}." if found else ""


def would_widen() -> Problem:
    cause = "That could widen this chat's sandbox."
    return Problem(cause, "Choose another mode first, if you mean to leave it.", "bad_input")


def require_no_widening(prompt: str) -> None:
    if prompt.split()[:1] in [[command] for command in _WIDENING_COMMANDS]:
        raise would_widen()
