"""Claude also reads instructions in the folders above a repository, which a worktree is not in."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path

INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
RULES = ".claude/rules"
MCP_SERVERS = ".mcp.json"
OWN_LINKS = ".claude/above-the-repository"
OWN_COPIES = f"{RULES}/above-the-repository"

_writing = threading.Lock()


def mirror_above(repository: Path, worktree: Path, own_folder: Path, home: Path) -> list[Path]:
    """Show them in our folder of the project's worktrees. Returns what Claude still lacks."""
    folders = [folder for folder in reversed(repository.parents) if folder not in worktree.parents]
    texts = [file for folder in folders for file in _instructions(folder, home)]
    rules = [file for folder in folders if folder != home for file in _rules(folder)]
    servers = [folder / MCP_SERVERS for folder in folders if (folder / MCP_SERVERS).is_file()]
    if worktree.parent != own_folder:
        return texts + rules + servers
    try:
        with _writing:
            _copy(own_folder / OWN_COPIES, _link(own_folder, texts) + rules)
    except OSError:
        return texts + rules + servers
    return servers


def _instructions(folder: Path, home: Path) -> Iterator[Path]:
    # Claude reads the `.claude` of the home folder from anywhere.
    files = (folder / name for name in INSTRUCTIONS)
    return (file for file in files if file.parent != home / ".claude" and os.access(file, os.R_OK))


def _rules(folder: Path) -> list[Path]:
    return sorted(file for file in (folder / RULES).rglob("*.md") if file.is_file())


def _link(top: Path, files: list[Path]) -> list[Path]:
    """A link stays current, and its imports work. Returns those for which no name is left."""
    waiting = list(files)
    for number, name in enumerate(INSTRUCTIONS):
        # The second link tells ours from one that the user has put there.
        outer, inner = top / name, top / OWN_LINKS / str(number)
        between = Path(os.path.relpath(inner, outer.parent))
        if os.path.lexists(outer) and not (outer.is_symlink() and outer.readlink() == between):
            continue
        file = waiting.pop(0) if waiting else None
        for link, destination in ((inner, file), (outer, file and between)):
            if link.is_symlink() and link.readlink() != destination:
                link.unlink()
            if destination and not link.is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(destination)
    return waiting


def _copy(folder: Path, files: list[Path]) -> None:
    """Claude follows no link among rules unless the user has allowed external imports."""
    wanted = {folder / f"{at:03}-{file.name}": file.read_bytes() for at, file in enumerate(files)}
    for outdated in set(folder.glob("*")) - wanted.keys():
        outdated.unlink()
    for copy, content in wanted.items():
        if not copy.exists() or copy.read_bytes() != content:
            folder.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
