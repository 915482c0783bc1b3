"""Claude Code's own files of its conversations."""

import glob
import json
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path

import psutil

from autosteer.agents.adapter import FindItem, Summary
from autosteer.agents.items import Update
from autosteer.system.json_text import json_or_text, lines_of

_ENDING_BYTES = 2 << 20
# Every new worktree gets its own copy, so only the newest conversations go.
COPIED_BYTES = 100_000_000

_LISTED = 100
_FOLDER_NAME_CHARACTERS = 200


def home_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or Path(env.get("HOME") or Path.home(), ".claude"))


def with_home(env: Mapping[str, str], home: Path) -> dict[str, str]:
    """The usual folder is not named, since Claude Code would then look for its login inside it."""
    usual = {name: value for name, value in env.items() if name != "CLAUDE_CONFIG_DIR"}
    return usual if home_of(usual) == home else usual | {"CLAUDE_CONFIG_DIR": str(home)}


def find_transcript(home: Path | str | None, conversation_id: str | None) -> Path | None:
    """The folder's name is a lossy spelling of a path, so the file is found by its own name."""
    if not home or not conversation_id:
        return None
    found = Path(home).glob(f"projects/*/{glob.escape(Path(conversation_id).name)}.jsonl")
    return max(found, key=lambda file: file.stat().st_mtime, default=None)


def folder_name(folder: Path) -> str:
    """Of the folder with a place's conversations: a dash for each UTF-16 unit but A-Z and 0-9.

    Claude Code cuts a long one short and adds a hash of its own, for which this has a `*`.
    """
    name = re.sub(
        "[^A-Za-z0-9]", lambda c: "--" if ord(c[0]) > 0xFFFF else "-", str(folder.resolve())
    )
    return f"{name[:_FOLDER_NAME_CHARACTERS]}-*" if len(name) > _FOLDER_NAME_CHARACTERS else name


def conversations_in(home: Path, folder: Path, except_for: Collection[object]) -> list[Summary]:
    """Return a folder's conversations, the newest first."""
    name = folder_name(folder)
    files = [f for f in home.glob(f"projects/{name}/*.jsonl") if f.stem not in except_for]
    files.sort(key=lambda file: -file.stat().st_mtime)
    return list(islice(filter(None, map(summarise, files)), _LISTED))


def copy_conversations(home: Path, source: Path, target: Path) -> None:
    names = [folder_name(path) for path in (source, target)]
    old, new = (home / "projects" / name for name in names)
    if not old.is_dir() or "*" in new.name:
        return
    files = sorted(old.glob("*.jsonl"), key=lambda file: -file.stat().st_mtime)
    totals = accumulate(file.stat().st_size for file in files)
    older = {file.stem for file, total in zip(files, totals, strict=True) if total > COPIED_BYTES}

    def left_out(_: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(name).stem in older]

    shutil.copytree(old, new, ignore=left_out, copy_function=_copy_if_new, dirs_exist_ok=True)


def _copy_if_new(source: str, target: str) -> None:
    # With their times: a conversation is read from its newest file.
    if not Path(target).exists():
        shutil.copy2(source, target)


def summarise(file: Path) -> Summary | None:
    # The models of its lines are loaded only when they are needed, so the server starts sooner.
    from autosteer.agents.claude import transcript_lines

    return transcript_lines.summarise(file)


def holder_of(home: Path, conversation_id: str | None) -> int | None:
    """The process that has a conversation open. Its state file stays after a kill."""
    for file in home.glob("sessions/*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError, psutil.Error):
            state = json.loads(file.read_bytes())
            if state["sessionId"] == conversation_id:
                process = psutil.Process(state["pid"])
                is_its_own = process.create_time() <= file.stat().st_mtime + 1
                if is_its_own and process.status() != psutil.STATUS_ZOMBIE:
                    return process.pid
    return None


def ending_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        opened.seek(max(0, file.stat().st_size - _ENDING_BYTES))
        return opened.read()


def updates_in(file: Path, offset: int, find: FindItem) -> Iterator[tuple[Iterator[Update], int]]:
    from autosteer.agents.claude import transcript_lines

    return transcript_lines.updates_in(file, offset, find)


def mode_at_exit(file: Path, offset: int) -> str | None:
    mode = None
    for line, _ in lines_of(file, max(offset, file.stat().st_size - _ENDING_BYTES)):
        match json_or_text(line):
            case {"type": "permission-mode", "permissionMode": str(named)}:
                mode = named
            case {"type": "user"}:  # The hook of a later prompt has told us better.
                mode = None
    return mode
