"""The files in which agents keep a conversation: which one a run has now, and how its last turn
ended. None of them is documented, so whatever is missing reads as nothing."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from autosteer.agents.acp.usage import OpenCode, Qwen
from autosteer.agents.claude.transcripts import find_transcript, home_of
from autosteer.agents.usage_files import folder_of
from autosteer.system.json_text import json_or_text, lines_of, parse_json

TAIL_BYTES = 256 << 10
FIRST_LINE_BYTES = 1 << 20
TELLING_LETTERS = 20

# A file may be half written, gone, or of a shape that a later version has changed.
_UNREADABLE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    psutil.Error,
    sqlite3.Error,
)


@dataclass(frozen=True)
class Place:
    """What is known of a run."""

    pid: int
    folder: Path
    env: Mapping[str, str]
    conversation_id: str | None
    since: float  # when its last turn began
    taken: frozenset[str]  # the conversations of other sessions
    screen: str


@dataclass(frozen=True)
class Journal:
    conversation_id: str
    file: Path | None  # none until the first prompt
    message: str = ""
    failed: bool = False
    is_guess: bool = False  # It may be that of another process in the same folder.


def read_journal(agent_id: str, place: Place) -> Journal | None:
    with suppress(*_UNREADABLE):
        return _READERS[agent_id](place)
    return None


def first_call(file: Path, tools: str) -> str | None:
    """Return the first of these tools that a conversation has called. Raises OSError."""
    names = tools.split()
    quoted = [f'"{name}"'.encode() for name in names]
    lines = (line for line, _ in lines_of(file) if any(name in line for name in quoted))
    calls = (name for line in lines for name in _calls_in(json_or_text(line)))
    return next((name for name in calls if name in names), None)


def _calls_in(value: Any) -> Iterator[str]:
    """A tool's definition has its name too, but nothing that it was given."""
    match value:
        case {"name": str(name)} if not value.keys().isdisjoint(("input", "arguments", "args")):
            yield name
        case dict() | list():
            for each in value.values() if isinstance(value, dict) else value:
                yield from _calls_in(each)


def status_on_file(pid: int, env: Mapping[str, str]) -> str | None:
    """For an agent that has a `state_file`. A menu that a person has opened is no request."""
    state = _claude_state(pid, env)
    return "idle" if state.get("waitingFor") == "dialog open" else state.get("status")


def _claude_state(pid: int, env: Mapping[str, str]) -> dict[str, Any]:
    with suppress(*_UNREADABLE):
        return dict(parse_json((home_of(env) / f"sessions/{pid}.json").read_bytes()))
    return {}


def _claude(place: Place) -> Journal | None:
    conversation_id = _claude_state(place.pid, place.env).get("sessionId") or place.conversation_id
    if not conversation_id:
        return None
    file = find_transcript(home_of(place.env), conversation_id)
    for entry in _newest_first(file) if file else ():
        if entry.get("type") in ("user", "assistant") and not entry.get("isSidechain"):
            text = _text(entry["message"]["content"])
            if entry["type"] == "user":
                break
            return Journal(conversation_id, file, text, bool(entry.get("isApiErrorMessage")))
    return Journal(conversation_id, file)


def _codex(place: Place) -> Journal | None:
    """Codex cannot be given an id, but it keeps the file open."""
    for file in _by_age(_open_files(place.pid, "rollout-*.jsonl")):
        about = _first(file)["payload"]
        # One that began as a chat says `vscode` ever after. Any other is a subagent's.
        if about.get("source", "cli") not in ("cli", "vscode"):
            continue
        for entry in _newest_first(file):
            event = entry.get("payload", {})
            if event.get("type") == "task_complete":
                failure = (event.get("error") or {}).get("message")
                text = failure or event.get("last_agent_message") or ""
                return Journal(about["id"], file, text, bool(failure))
            if event.get("type") in ("task_started", "turn_aborted"):
                break
        return Journal(about["id"], file)
    return None


def _gemini(place: Place) -> Journal | None:
    """It does not say which file is its own: that is one which the last turn wrote to."""
    root = Path(place.env.get("GEMINI_CLI_HOME") or place.env["HOME"], ".gemini")
    name = parse_json((root / "projects.json").read_bytes())["projects"][str(place.folder)]
    files = _by_age(list((root / "tmp" / name / "chats").glob("session-*.jsonl")))
    written = {_first(f)["sessionId"]: f for f in files if f.stat().st_mtime >= place.since - 0.1}
    free = [key for key in written if key not in place.taken]
    if not free:
        return None
    shown = "".join(place.screen.split())
    # Another Gemini may be at work in the same folder.
    conversation_id = max(
        free, key=lambda key: (_is_shown(written[key], shown), key == place.conversation_id)
    )
    file = written[conversation_id]
    is_guess = len(free) > 1 and sum(_is_shown(written[key], shown) for key in free) != 1
    for entry in _newest_first(file):
        kind, text = entry.get("type"), _text(entry.get("content", ""))
        if kind in ("gemini", "error"):
            return Journal(conversation_id, file, text, kind == "error", is_guess)
        if kind == "user":
            break
    return Journal(conversation_id, file, is_guess=is_guess)


def _is_shown(file: Path, shown: str) -> bool:
    """The end of its latest message is on the screen."""
    spoken = (e for e in _newest_first(file) if e.get("type") in ("user", "gemini"))
    texts = ("".join(_text(entry.get("content", "")).split()) for entry in spoken)
    return next(filter(None, texts), "\0")[-20:] in shown


def _copilot(place: Place) -> Journal | None:
    """It holds a file open beside each of its conversations, of which it may have several."""
    held = _open_files(place.pid, "session-state/*/inuse.*.hold")
    files = [file for each in held if (file := each.with_name("events.jsonl")).exists()]
    if not files:
        return None
    file = _by_age(files)[0]
    for entry in _newest_first(file):
        match entry:
            case {"type": "assistant.message", "data": {"content": str(text)}}:
                return Journal(file.parent.name, file, text)
            case {"type": "session.error", "data": {"message": str(text)}}:
                return Journal(file.parent.name, file, text, failed=True)
            case {"type": "user.message" | "abort"}:
                break
    return Journal(file.parent.name, file)


def _qwen(place: Place) -> Journal | None:
    """It notes each process's conversation, which has no file until its first turn."""
    home = folder_of(place.env, "QWEN_HOME", ".qwen")
    notes = [home / f"sessions/{process.pid}.json" for process in _family(place.pid)]
    if not (note := next(filter(Path.exists, notes), None)):
        return None
    about = parse_json(note.read_bytes())
    projects = Qwen().home_of(place.env) / "projects"
    if not (file := next(projects.glob(f"*/chats/{about['sessionId']}.jsonl"), None)):
        return None
    failure = ""
    for entry in _newest_first(file):
        match entry:
            case {"type": "assistant", "message": {"parts": list(parts)}}:
                return Journal(file.stem, file, _text([p for p in parts if not p.get("thought")]))
            case {"systemPayload": {"uiEvent": {"error_message": str(text)}}}:
                failure = failure or text
            case {"type": "user" | "tool_result"}:
                break
    return Journal(file.stem, file, failure, bool(failure))


_OPENCODE_PROMPTED = """
    SELECT id FROM session WHERE directory = ? AND parent_id IS NULL AND time_updated >= ?
    ORDER BY time_updated DESC
"""
_OPENCODE_LAST = (
    "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 2"
)
_OPENCODE_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


def _opencode(place: Place) -> Journal | None:
    """Its runs share a database, so a conversation is this run's once its screen shows it."""
    file = OpenCode().home_of(place.env)
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=0.1)) as db:
        since = (str(place.folder), (place.since - 0.1) * 1000)
        free = [id for (id,) in db.execute(_OPENCODE_PROMPTED, since) if id not in place.taken]
        known = place.conversation_id
        latest = {id: _opencode_messages(db, id) for id in [*free, known] if id}
    shown = {id: sum(_ends_shown(place.screen, text) for _, text in latest[id]) for id in latest}
    best = [id for id in shown if shown[id] == max(shown.values()) > 0]
    if len(best) == 1 and not (known in free and shown[known]):  # Prompts may begin alike.
        known = best[0]
    if not known or known not in free:
        return None
    match latest[known]:
        case [({"error": {"name": "MessageAbortedError"}}, _), *_]:
            pass
        case [({"error": {"data": {"message": str(cause)}}}, _), *_]:
            return Journal(known, file, cause, failed=True)
        case [({"role": "assistant"}, text), *_]:
            return Journal(known, file, text)
    return Journal(known, file)


def _opencode_messages(db: sqlite3.Connection, session_id: str) -> list[tuple[Any, str]]:
    """Its last two, newest first, each with its text."""
    found = []
    for id, data in db.execute(_OPENCODE_LAST, (session_id,)).fetchall():
        parts = [parse_json(part.encode()) for (part,) in db.execute(_OPENCODE_PARTS, (id,))]
        found.append(
            (parse_json(data.encode()), _text([part for part in parts if part["type"] == "text"]))
        )
    return found


def _ends_shown(screen: str, text: str) -> int:
    """Count them, since one may have scrolled away or have a sidebar beside it."""
    letters, shown = _letters(text), _letters(screen)
    if len(letters) >= TELLING_LETTERS:
        return (letters[:TELLING_LETTERS] in shown) + (letters[-TELLING_LETTERS:] in shown)
    # So short a text could be a part of any other, so it must begin a row and end a word.
    spelled = r"[\W_]*".join(letters)
    return int(bool(letters and re.search(rf"^[^\w\n]*{spelled}\b", screen, re.MULTILINE)))


def _letters(text: str) -> str:
    """Return what wrapping, frames and Markdown leave as it is."""
    return "".join(filter(str.isalnum, text))


def _family(pid: int) -> list[psutil.Process]:
    leader = psutil.Process(pid)
    return [leader, *leader.children(recursive=True)]


def _open_files(pid: int, pattern: str) -> list[Path]:
    files: set[Path] = set()
    for process in _family(pid):
        with suppress(psutil.Error):
            files |= {Path(opened.path) for opened in process.open_files()}
    return [file for file in files if file.match(pattern)]


def _by_age(files: list[Path]) -> list[Path]:
    return sorted(files, key=lambda file: -file.stat().st_mtime)


def _first(file: Path) -> Any:
    with file.open("rb") as stream:
        return parse_json(stream.readline(FIRST_LINE_BYTES))


def _newest_first(file: Path) -> Iterator[dict[str, Any]]:
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - TAIL_BYTES))
        lines = stream.read().splitlines()
    for line in reversed(lines):
        try:
            yield dict(parse_json(line))
        except (ValueError, TypeError):
            continue


def _text(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)


_READERS: dict[str, Callable[[Place], Journal | None]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "github-copilot": _copilot,
    "opencode": _opencode,
    "qwen": _qwen,
}
RESUMABLE = frozenset(_READERS)
