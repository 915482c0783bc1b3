"""Codex's items as ours: those of a turn that is under way, and those of a thread's past."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from autosteer.agents.adapter import FindItem
from autosteer.agents.chat import Activity, Event, Json
from autosteer.agents.codex.tools import tools_in
from autosteer.agents.items import (
    Append,
    Item,
    NoticeItem,
    PromptItem,
    Source,
    TextItem,
    ToolItem,
    TurnItem,
)
from autosteer.system.json_text import ANOTHER_SHAPE

ASIDE = "autosteer-"
"""Begins the id of a message that we send for an answer, and that is no prompt of the user's."""

_ACTIVITIES = {"contextCompaction": "Compacting", "plan": "Planning"}
# A review's findings come as a message too, and the others are for the model alone.
_NOT_SHOWN = {
    "userMessage",
    "hookPrompt",
    "functionCallOutput",
    "subAgentActivity",
    "enteredReviewMode",
    "exitedReviewMode",
}


def finished(item: Json) -> list[Item] | None:
    """None for a kind that we do not know."""
    id = item["id"]
    match item["type"]:
        case "agentMessage" | "plan":
            return [TextItem(id=id, text=item["text"], status="done")] if item["text"] else []
        case "reasoning":
            text = "\n\n".join(item.get("summary") or item.get("content") or [])
            return [TextItem(id=id, kind="thinking", text=text, status="done")] if text else []
        case "contextCompaction":
            return [NoticeItem(id=id, code="compacted", text="The conversation was compacted.")]
        case kind if kind in _NOT_SHOWN:
            return []
    tools = tools_in(item, is_over=True)
    return None if tools is None else [*tools]


def end_of(turn: Json, thread_id: str) -> TurnItem:
    """Codex forks only after a whole turn, so no other item has a source."""
    source = Source(conversation_id=thread_id, line_id=turn["id"])
    return TurnItem(id=turn["id"], duration_ms=turn.get("durationMs") or 0, source=source)


def past_of(turns: list[Json], thread_id: str) -> Iterator[Item]:
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        if following and _is_a_reviewers(turn, following):
            continue
        for item in turn["items"]:
            with suppress(*ANOTHER_SHAPE):
                said = _prompt(item) if item["type"] == "userMessage" else finished(item) or []
                at = {"at": item["startedAtMs"] / 1000} if item.get("startedAtMs") else {}
                yield from (each.model_copy(update=at) for each in said)
        yield end_of(turn, thread_id)


def _prompt(item: Json) -> list[Item]:
    id = item.get("clientId") or item["id"]
    text = "\n".join(part["text"] for part in item["content"] if part["type"] == "text")
    return [] if id.startswith(ASIDE) else [PromptItem(id=id, text=text, status="sent")]


def _is_a_reviewers(turn: Json, following: Json) -> bool:
    """A review's instructions are listed before it, as a turn that nobody sent."""
    match turn["items"], following["items"]:
        case [{"type": "userMessage"} as prompt], [{"type": "enteredReviewMode"}, *_]:
            return not prompt.get("clientId")
    return False


class LiveItems:
    """The items of one thread, as they come. A subagent's have its call as their parent."""

    def __init__(
        self, find: FindItem, unknown: Callable[[str, object], Item], parent_id: str | None = None
    ) -> None:
        self._find = find
        self._unknown = unknown
        self._parent_id = parent_id
        self._streaming: dict[str, object] = {}  # the part that each open text has got to
        self.running: dict[str, Json] = {}  # tool calls, of which a request gives only the id

    def started(self, item: Json) -> Iterator[Event]:
        """A text begins with its first piece instead, since many never get one."""
        if activity := _ACTIVITIES.get(item["type"]):
            yield Activity(activity)
        elif tools := tools_in(item, is_over=False):
            self.running[item["id"]] = item
            yield from (tool.model_copy(update={"parent_id": self._parent_id}) for tool in tools)

    def text(self, params: Json) -> Iterator[Event]:
        id, piece = params["itemId"], _piece(params)
        part = params.get("summaryIndex", params.get("contentIndex"))
        if id in self._streaming:
            yield Append(id, piece if self._streaming[id] == part else f"\n\n{piece}")
        elif part is None:
            yield TextItem(id=id, text=piece, parent_id=self._parent_id)
        else:
            yield TextItem(id=id, kind="thinking", text=piece, parent_id=self._parent_id)
        self._streaming[id] = part

    def output(self, params: Json) -> Iterator[Event]:
        if params["itemId"] in self.running:
            yield Append(params["itemId"], _piece(params))

    def completed(self, item: Json) -> Iterator[Event]:
        self.running.pop(item["id"], None)
        self._streaming.pop(item["id"], None)
        if item["type"] in _ACTIVITIES:
            yield Activity("")
        items = finished(item)
        for each in [self._unknown(item["type"], item)] if items is None else items:
            before = self._find(each.id)
            kept: Json = {"parent_id": self._parent_id, "at": (before or each).at}
            if isinstance(each, ToolItem):
                kept["finished_at"] = time.time()
            if isinstance(before, ToolItem) and before.status == "interrupted":
                kept |= {"status": "interrupted"} if item.get("status") == "failed" else {}
            yield each.model_copy(update=kept)


def _piece(params: Json) -> str:
    if not isinstance(piece := params["delta"], str):
        raise TypeError
    return piece
