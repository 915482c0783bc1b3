"""Turns Claude Code's messages, live or from a transcript, into updates of items.

Ids come from the messages, and a finished item is never changed, so reading a line twice changes
nothing.
"""

import html
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, Literal

from autosteer.agents.claude import notices
from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.tools import (
    category_of,
    is_failure,
    patch_asked_for,
    patch_of,
    report_in,
    summary_of,
    text_of,
)
from autosteer.agents.items import (
    Append,
    Item,
    NoticeItem,
    PromptItem,
    Source,
    TextItem,
    ToolItem,
    UnknownItem,
    Update,
)
from autosteer.system.model import new_id
from autosteer.system.words import COLOURS

_COMMAND = re.compile(
    r"<command-name>(.*?)</command-name>(?:.*<command-args>(.*)</command-args>)?", re.S
)
_COMMAND_OUTPUT = re.compile(r"<local-command-std(?:out|err)>(.*)</local-command-std\w+>", re.S)
_SHELL_INPUT = re.compile(r"<bash-input>(.*)</bash-input>", re.S)
_SHELL_TAGS = re.compile(r"</?bash-std(?:out|err)>")
_NOT_FROM_A_PERSON = (
    "[Request interrupted by user",
    "[Image: source:",
    "<system-reminder>",
    "<task-notification>",
    "<local-command-caveat>",
    "<earlier-conversation>",
)
# A transcript records a choice from the model picker as if it had been typed.
_OUR_OWN_DOING = ("/model ", "Set model to ")
_UNREADABLE_BLOCKS = ("redacted_thinking",)
GIST_CHARACTERS = 80

TextKind = Literal["text", "thinking"]


class Reducer:
    def __init__(self, find: Callable[[str], Item | None]) -> None:
        """`find` must also know the updates that this has already given."""
        self._find = find
        self._streaming: dict[str | None, str] = {}  # message ids, by subagent
        self._open: set[str] = set()
        self._finished_blocks: Counter[str] = Counter()
        self._seen: set[str] = set()
        self._retry_id = ""
        self._gists: dict[str, str] = {}  # of what the model has said, by line

    def feed(self, message: wire.Wire) -> Iterator[Update]:
        match message:
            case wire.StreamEvent():
                yield from self._streamed(message)
            case wire.Assistant() if message.uuid not in self._seen:
                self._seen.add(message.uuid or new_id())
                self._retry_id = ""
                yield from self._withdrawn(message.withdraws)
                yield from self._said(message)
            case wire.User() if not message.synthetic:
                yield from self._told(message)
            case wire.Retry():
                self._retry_id = self._retry_id or message.uuid or new_id()
                yield notices.retrying(self._retry_id, message)
            case wire.Compacted():
                text = f"Compacted the conversation from {message.details.pre_tokens:,} tokens."
                yield from self._notice(message, "compacted", text)
            case wire.Reset():
                yield from self._notice(message, "cleared", "Claude starts afresh from here.")
            case wire.Remark():
                yield from self._withdrawn(message.withdraws)
                yield from self._notice(message, "remark", _command_output(message.text))
            case wire.Unknown():
                yield UnknownItem(id=new_id(), label=message.label, text=message.raw)

    def _withdrawn(self, line_ids: list[str] | None) -> Iterator[Update]:
        """After a refusal, Claude Code takes a response back and has another model answer."""
        for line_id in line_ids or ():
            if (gist := self._gists.pop(line_id, None)) and not self._find(id := f"{line_id}:gone"):
                text = f"Claude took back “{gist}”, and no longer has it."
                yield NoticeItem(id=id, code="withdrawn", text=text)

    def _streamed(self, line: wire.StreamEvent) -> Iterator[Update]:
        event, parent = line.event, line.parent_tool_use_id
        if event.message:
            self._streaming[parent] = event.message.id
        elif (text := event.delta.text or event.delta.thinking) and parent in self._streaming:
            kind: TextKind = "text" if event.delta.text else "thinking"
            id = self._next_block_id(self._streaming[parent], kind)
            if id in self._open:
                yield Append(id, text)
            elif not self._find(id):
                self._open.add(id)
                yield TextItem(id=id, kind=kind, text=text, parent_id=parent)

    def _next_block_id(self, message_id: str, kind: str) -> str:
        return f"{message_id}:{kind}:{self._finished_blocks[f'{message_id}:{kind}']}"

    def _said(self, line: wire.Assistant) -> Iterator[Update]:
        message_id = line.message.id or line.uuid or new_id()
        for block in line.message.blocks:
            text = block.text or block.thinking
            if gist := block.text or block.name:
                self._gists[line.uuid] = gist[:GIST_CHARACTERS]
            if line.error:
                if not self._find(message_id):
                    yield notices.api_error(message_id, line.error, text)
            elif block.type in ("tool_use", "server_tool_use"):
                if not self._find(block.id):
                    yield ToolItem(
                        id=block.id,
                        name=block.name,
                        category=category_of(block.name),
                        summary=summary_of(block.input),
                        input=block.input,
                        **_from(line),
                    )
            elif block.type.endswith("_tool_result"):  # of a tool that runs on the API's side
                yield from self._finished(line, block, None)
            elif block.type in ("text", "thinking"):
                if text and not _is_filler(line, text):
                    yield from self._text(
                        line, message_id, "text" if block.text else "thinking", text
                    )
            elif block.type not in _UNREADABLE_BLOCKS and not self._find(
                id := f"{line.uuid}:block"
            ):
                raw = block.model_dump_json(indent=2, exclude_defaults=True)
                yield UnknownItem(id=id, label=f"{block.type} block", text=raw, **_from(line))

    def _text(
        self, line: wire.Assistant, message_id: str, kind: TextKind, text: str
    ) -> Iterator[Update]:
        id = self._next_block_id(message_id, kind)
        if line.message.model == wire.NO_MODEL:  # A transcript has a command's output as a remark.
            id = line.uuid or id
        self._finished_blocks[f"{message_id}:{kind}"] += 1
        self._open.discard(id)
        known = self._find(id)
        if not known or not known.source:
            fields = _from(line) | ({"at": known.at} if known else {})
            status = "interrupted" if line.aborted else "done"
            yield TextItem(id=id, kind=kind, text=text, **fields, status=status)

    def _told(self, line: wire.User) -> Iterator[Update]:
        blocks = line.message.blocks
        for block in blocks:
            if block.type == "tool_result":
                yield from self._finished(line, block, line.result)
        texts = (b.text for b in blocks if b.text and not b.text.startswith(_NOT_FROM_A_PERSON))
        text = "\n\n".join(texts)
        if text.startswith("<local-command-std"):
            yield from self._notice(line, "remark", _command_output(text))
        elif text.startswith("<bash-std"):
            output = COLOURS.sub("", _SHELL_TAGS.sub("\n", text)).strip()
            yield from self._notice(line, "remark", html.unescape(output))
        elif not line.parent_tool_use_id:  # One of ours may be files alone.
            if typed := _SHELL_INPUT.fullmatch(text):
                text = f"!{typed[1]}"
            if text.startswith("<command-") and (command := _COMMAND.search(text)):
                text = " ".join(filter(None, command.groups()))
            yield from self._prompt(line, text)

    def _prompt(self, line: wire.User, text: str) -> Iterator[Update]:
        ours = [item for id in (line.uuid, *line.merged) if (item := self._find(id))]
        for item in ours:
            if isinstance(item, PromptItem) and item.status == "unsent":
                yield item.model_copy(update={"status": "sent"})
        if text and not ours and not text.startswith(_OUR_OWN_DOING):
            yield PromptItem(id=line.uuid or new_id(), text=text, status="sent", **_from(line))

    def _finished(self, line: wire.Line, block: wire.Block, result: Any) -> Iterator[Update]:
        call = self._find(block.tool_use_id) or ToolItem(id=block.tool_use_id, name="Tool")
        if not isinstance(call, ToolItem) or call.finished_at:
            return
        patch, origin = patch_of(result), _from(line)
        failed = block.is_error or is_failure(block.content)
        if call.category == "edit" and result is None and not failed:
            patch = patch_asked_for(call.input)
        marks = Counter(row[:1] for hunk in patch for row in hunk.lines)
        text = text_of(block.content)
        yield call.model_copy(
            update={
                "status": "failed" if failed else "done",
                "text": report_in(text) if call.category == "delegate" else text,
                "patch": patch,
                "added": marks["+"],
                "deleted": marks["-"],
                "finished_at": origin["at"],
                "source": origin["source"],
            }
        )

    def _notice(self, line: wire.Line, code: str, text: str) -> Iterator[Update]:
        if (
            text
            and text != "Compacted"
            and not text.startswith(_OUR_OWN_DOING)
            and not self._find(line.uuid)
        ):
            yield NoticeItem(id=line.uuid or new_id(), code=code, text=text, at=time_of(line))


def time_of(line: wire.Line) -> float:
    try:
        return datetime.fromisoformat(line.timestamp or "").timestamp()
    except ValueError:
        return time.time()


def _from(line: wire.Line) -> dict[str, Any]:
    source = Source(conversation_id=line.session_id, line_id=line.uuid)
    return {"at": time_of(line), "parent_id": line.parent_tool_use_id, "source": source}


def _is_filler(line: wire.Assistant, text: str) -> bool:
    """Claude Code puts these between two prompts, so that the API accepts the conversation."""
    return line.message.model == wire.NO_MODEL and text in (
        "No response requested.",
        "(no content)",
    )


def _command_output(text: str) -> str:
    if text.startswith("<command-"):
        return ""
    output = _COMMAND_OUTPUT.search(text)
    return COLOURS.sub("", output[1] if output else text).strip().removesuffix(" · ctrl+o to see")
