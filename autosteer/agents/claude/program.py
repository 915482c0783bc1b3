"""Finding the user's `claude`, and the arguments that make it speak JSON lines."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from autosteer.system.errors import Problem

INSTALL_HINT = (
    "Install it with `npm install -g @anthropic-ai/claude-code`, "
    "or set `settings.claudePath` to where it is."
)
LOGIN_HINT = "Run `claude auth login` in a terminal, then try again."

PROTOCOL_ARGUMENTS = (
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--permission-prompt-tool=stdio",
)


def find_claude(claude_path: str | None, env: Mapping[str, str]) -> str:
    wanted = os.path.expanduser(claude_path or "claude")  # noqa: PTH111 (it may be a bare name)
    if found := shutil.which(wanted, path=env.get("PATH")):
        return found
    where = f"at {claude_path} (`settings.claudePath`)" if claude_path else "on your PATH"
    raise Problem(f"Claude Code (`claude`) was not found {where}.", INSTALL_HINT, "no_command")


def protocol_environment(env: Mapping[str, str]) -> dict[str, str]:
    return {
        "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        **env,
        "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1",
    }


def version_of(program: str, env: Mapping[str, str]) -> str:
    """Empty if it does not say."""
    return _version(
        program, Path(program).stat().st_ctime_ns, env.get("PATH", ""), env.get("HOME", "")
    )


@lru_cache(8)
def _version(program: str, _changed_at: int, path: str, home: str) -> str:
    try:
        said = subprocess.run(
            [program, "--version"],
            env={"PATH": path, "HOME": home},
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=5,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return said.decode(errors="replace").partition(" ")[0][:40].strip()
