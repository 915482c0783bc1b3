"""Letting `claude --resume` in a new worktree offer the main checkout's conversations."""

import re
import shutil
from pathlib import Path

from autosteer.agents.claude.transcripts import claude_home
from autosteer.sessions.session import Env

# Claude Code cuts a longer name short and adds a hash of its own.
MAX_NAME = 200


def copy_conversations(source: str, target: str, env: Env) -> None:
    names = [re.sub(r"[^A-Za-z0-9]", "-", path) for path in (source, target)]
    old, new = (claude_home(env) / "projects" / name for name in names)
    if old.is_dir() and len(names[1]) <= MAX_NAME:
        shutil.copytree(old, new, copy_function=_copy_if_new, dirs_exist_ok=True)


def _copy_if_new(source: str, target: str) -> None:
    # With their times: a conversation is read from its newest file.
    if not Path(target).exists():
        shutil.copy2(source, target)
