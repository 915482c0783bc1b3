"""Letting `claude --resume` in a new worktree offer the main checkout's conversations."""

from pathlib import Path

from autosteer.agents.adapters import DEFAULT
from autosteer.sessions.model import Env


def copy_conversations(source: str, target: str, start: str, env: Env) -> None:
    """Claude keeps them by the folder that it ran in: the top, or where the worktree starts."""
    transcripts = DEFAULT.transcripts
    home = transcripts.home_of(env)
    for folder in {"", start}:
        transcripts.copy_conversations(home, Path(source, folder), Path(target, folder))
