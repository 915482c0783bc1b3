"""Claude Code's own files of its conversations."""

import glob
import json
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, chain, islice, takewhile
from pathlib import Path
from typing import Any

import psutil

from autosteer.agents.adapter import FindItem, Summary
from autosteer.agents.claude.protocol import Line, Unknown, User, Wire
from autosteer.agents.claude.reducer import Reducer
from autosteer.agents.claude.validation import validate
from autosteer.agents.items import NoticeItem, PromptItem, Update
from autosteer.system.json_text import json_or_text, lines_of

_ENDING_BYTES = 2 << 20
_PARENT = re.compile(rb'\{"parentUuid":("[\w-]+"|null),"isSidechain":false,')
_ID = re.compile(rb'"uuid":("[\w-]+")')
_SPOKEN = ("user", "assistant", "system")
# Every new worktree gets its own copy, so only the newest conversations go.
COPIED_BYTES = 100_000_000

_LISTED = 100
_OPENING_LINES = 200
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
    """Summarise a conversation, or return None if nobody has spoken in it."""
    reducer = Reducer(lambda _: None)
    for line, _ in islice(lines_of(file), _OPENING_LINES):
        for item in reducer.feed(message_of(line) or Wire()):
            if isinstance(item, PromptItem) and item.text != "/clear":
                changed_at = file.stat().st_mtime
                return Summary(id=file.stem, first_prompt=item.text[:300], changed_at=changed_at)
    return None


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
    reducer, last_id = Reducer(find), b""
    for line, end in lines_of(file, offset):
        message = message_of(line)
        updates = reducer.feed(message if isinstance(message, Line) else Wire())
        parent = _PARENT.match(line)
        if parent and parent[1] not in last_id and (prompt := _prompt_in(message)):
            updates = chain(_rewinds_before(prompt, file, parent[0], find), updates)
        last_id = b"".join(_ID.findall(line)) if parent else last_id
        yield updates, end


def _rewinds_before(
    prompt: PromptItem, file: Path, opening: bytes, find: FindItem
) -> Iterator[Update]:
    """`/rewind` leaves no mark but this: the next prompt has the parent of the one it went to."""
    siblings = (
        _prompt_in(message_of(line)) for line, _ in lines_of(file) if line.startswith(opening)
    )
    earlier = list(takewhile(lambda other: other.id != prompt.id, filter(None, siblings)))
    if earlier and not find(id := f"{prompt.id}:rewound"):
        text = (
            f"Rewound to before “{earlier[-1].text[:80]}”. "
            "Claude no longer has that message, nor what followed it up to here."
        )
        yield NoticeItem(id=id, code="rewound", text=text, at=prompt.at)


def _prompt_in(message: Wire | None) -> PromptItem | None:
    updates = Reducer(lambda _: None).feed(message) if isinstance(message, User) else ()
    return next((update for update in updates if isinstance(update, PromptItem)), None)


def mode_at_exit(file: Path, offset: int) -> str | None:
    mode = None
    for line, _ in lines_of(file, max(offset, file.stat().st_size - _ENDING_BYTES)):
        match json_or_text(line):
            case {"type": "permission-mode", "permissionMode": str(named)}:
                mode = named
            case {"type": "user"}:  # The hook of a later prompt has told us better.
                mode = None
    return mode


def message_of(line: bytes) -> Wire | None:
    """None for the bookkeeping that makes up most of a transcript."""
    raw: Any = json_or_text(line)
    if not isinstance(raw, dict):
        return None
    match raw:
        case {"attachment": {"type": "queued_command", "prompt": prompt, "source_uuid": id}}:
            raw = raw | {"type": "user", "uuid": id, "message": {"content": prompt}}
    if raw.get("type") not in _SPOKEN:
        return None
    message = validate(raw).message
    return None if raw["type"] == "system" and isinstance(message, Unknown) else message
