"""Git config for one worktree alone, which is in no file that git reads by itself."""

import re
from collections.abc import Iterable
from pathlib import Path


def include_key(file: Path) -> str:
    """The key that includes a file in the worktree whose git dir has it, and in no other."""
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", str(file.parent))
    return f"includeIf.gitdir:{pattern}.path"


def including(files: Iterable[Path | None]) -> dict[str, str]:
    """The variables with which anybody's git reads these files.

    GIT_CONFIG_COUNT would not do: Codex can drop a variable that has KEY in its name.
    """
    pairs = [f"{_quoted(include_key(file))}={_quoted(str(file))}" for file in files if file]
    return {"GIT_CONFIG_PARAMETERS": " ".join(pairs)} if pairs else {}


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"
