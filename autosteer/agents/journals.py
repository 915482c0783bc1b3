"""The files in which Claude Code, Codex and Gemini keep a conversation: which one a run has now,
and how its last turn ended. None of them is documented, so whatever is missing reads as nothing."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from autosteer.agents.claude.transcripts import find_transcript, home_of
from autosteer.system.json_text import parse_json

TAIL_BYTES = 256 << 10
FIRST_LINE_BYTES = 1 << 20

# A file may be half written, gone, or of a shape that a later version has changed.
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, psutil.Error)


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


def read_journal(agent_id: str, place: Place) -> Journal | None:
    with suppress(*_UNREADABLE):
        return _READERS[agent_id](place)
    return None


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
    leader = psutil.Process(place.pid)
    files: set[Path] = set()
    for process in (leader, *leader.children(recursive=True)):
        with suppress(psutil.Error):
            files |= {Path(opened.path) for opened in process.open_files()}
    for file in _by_age([file for file in files if file.match("rollout-*.jsonl")]):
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
    for entry in _newest_first(file):
        kind, text = entry.get("type"), _text(entry.get("content", ""))
        if kind in ("gemini", "error"):
            return Journal(conversation_id, file, text, kind == "error")
        if kind == "user":
            break
    return Journal(conversation_id, file)


def _is_shown(file: Path, shown: str) -> bool:
    """The end of its latest message is on the screen."""
    spoken = (e for e in _newest_first(file) if e.get("type") in ("user", "gemini"))
    texts = ("".join(_text(entry.get("content", "")).split()) for entry in spoken)
    return next(filter(None, texts), "\0")[-20:] in shown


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
}
RESUMABLE = frozenset(_READERS)
