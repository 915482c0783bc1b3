"""Letting `claude --resume` in a new worktree offer the main checkout's conversations."""

import shutil
from itertools import accumulate
from pathlib import Path

from autosteer.agents.claude.transcripts import claude_home, folder_name
from autosteer.sessions.model import Env

# Every new worktree gets its own copy, so only the newest conversations go.
MAX_BYTES = 100_000_000


def copy_conversations(source: str, target: str, start: str, env: Env) -> None:
    """Claude keeps them by the folder that it ran in: the top, or where the worktree starts."""
    for folder in {"", start}:
        _copy(Path(source, folder), Path(target, folder), env)


def _copy(source: Path, target: Path, env: Env) -> None:
    names = [folder_name(path) for path in (source, target)]
    old, new = (claude_home(env) / "projects" / name for name in names)
    if not old.is_dir() or "*" in new.name:
        return
    files = sorted(old.glob("*.jsonl"), key=lambda file: -file.stat().st_mtime)
    totals = accumulate(file.stat().st_size for file in files)
    older = {file.stem for file, total in zip(files, totals, strict=True) if total > MAX_BYTES}

    def left_out(_: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(name).stem in older]

    shutil.copytree(old, new, ignore=left_out, copy_function=_copy_if_new, dirs_exist_ok=True)


def _copy_if_new(source: str, target: str) -> None:
    # With their times: a conversation is read from its newest file.
    if not Path(target).exists():
        shutil.copy2(source, target)
