"""Carrying out the choice for one conflict, or for a whole file."""

import stat

from autosteer.git import staging
from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.crypt import require_safe_to_store
from autosteer.git.markers import Block, split_lines
from autosteer.git.runner import Git, printable
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import in_the_way, put_files
from autosteer.system.errors import Problem
from autosteer.worktrees.files import disk
from autosteer.worktrees.resolving.model import Choice
from autosteer.worktrees.resolving.reading import OURS, THEIRS, Conflicted, is_folder


def with_choice(file: Conflicted, choice: Choice) -> bytes:
    """The file's bytes once the choice is made. All other lines keep theirs."""
    blocks = file.blocks if choice.block is None else file.blocks[choice.block : choice.block + 1]
    if not file.text or not blocks or (choice.take == "text" and choice.block is None):
        hint = "Take one side for the whole file, or edit it."
        raise Problem(f"{choice.path} has no such conflict to choose for.", hint, "bad_input")
    lines = list(file.lines)
    for block in reversed(blocks):
        lines[block.start : block.stop] = _chosen_lines(file, block, choice)
    return file.text._replace(line_ends="LF").edited("".join(lines))


def write_text(git: Git, file: Conflicted, content: bytes) -> bool:
    """Returns False if someone else has written the file meanwhile."""
    assert file.found
    mode = stat.S_IMODE(file.found.status.st_mode)
    return disk.replace(git.folder, file.path, file.found.content, content, mode)


def take_side(git: Git, file: Conflicted, take: str) -> None:
    """Make the file that side's, or delete it if that side has none."""
    path, shown = file.path, printable(file.path)
    if not file.stages or take not in ("ours", "theirs"):
        hint = "Take one side, or edit it." if file.stages else "Edit it."
        raise Problem(f"{shown} has no conflict for which that can be chosen.", hint, "bad_input")
    blob = file.stages.get(OURS if take == "ours" else THEIRS)
    if not (blob.mode == SUBMODULE_MODE if blob else is_folder(git.folder / path)):
        if in_the_way(git.folder, path, {path}):
            raise Problem(f"Other files now stand where {shown} was.", "Move those first.")
        with scratch_index(git.with_config({"core.sparseCheckout": "false"})) as private:
            put_files(private, {path: blob})
    staging.write_entries(git, {path: (f"{blob.mode} {blob.id} 0",) if blob else ()})


def require_worth_keeping(git: Git, file: Conflicted) -> None:
    shown, hint = printable(file.path), "Take one side."
    if file.is_torn_pointer:
        raise Problem(f"{shown} now holds only an LFS pointer with conflict markers.", hint)
    place, modes = git.folder / file.path, {blob.mode for blob in file.stages.values()}
    if SUBMODULE_MODE in modes and is_folder(place) and not (place / ".git").exists():
        raise Problem(f"The submodule {shown} is not checked out, so it is at no commit.", hint)


def mark_resolved(git: Git, paths: list[str]) -> None:
    if paths:
        require_safe_to_store(git, [path for path in paths if (git.folder / path).exists()])
        staging.stage_paths(git, paths)


def _chosen_lines(file: Conflicted, block: Block, choice: Choice) -> list[str]:
    ending = "\r\n" if file.lines[block.start].endswith("\r\n") else "\n"
    if choice.take == "text":
        lines = [line.rstrip("\r\n") + ending for line in split_lines(choice.text)]
    else:
        ours = block.ours if choice.take != "theirs" else []
        lines = [*ours, *(block.theirs if choice.take != "ours" else [])]
    if block.start == 0:  # Each side then has the file's byte order mark.
        lines[1:] = [line.removeprefix("\ufeff") for line in lines[1:]]
    # Git ends a last line that had no end, so that its marker has a line of its own.
    side = file.sides[choice.take != "ours" and bool(block.theirs)]
    if lines and block.stop == len(file.lines) and side and not side.endswith("\n"):
        lines[-1] = lines[-1].removesuffix("\n").removesuffix("\r")
    return lines
