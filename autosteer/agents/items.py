"""The pieces of a conversation, as they are stored and shown."""

import time
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from autosteer.agents.patches import PatchHunk
from autosteer.agents.requests import Outcome, Request, ToolCategory
from autosteer.system.model import Model


class Source(Model):
    """The line of the agent's own conversation that an item ends with: a place to fork from."""

    conversation_id: str
    line_id: str


class Attachment(Model):
    id: str
    name: str
    media_type: str
    size: int


class BaseItem(Model):
    id: str
    text: str = ""
    at: float = Field(default_factory=time.time)
    parent_id: str | None = None  # the tool call whose subagent made this
    source: Source | None = None
    position: int = 0  # rises through the conversation; set by the store
    revision: int = 0  # rises with each change; set by the store
    clipped: bool = False  # `session.item` has the whole of it


class PromptItem(BaseItem):
    kind: Literal["prompt"] = "prompt"
    status: Literal["queued", "sent", "unsent"] = "queued"
    later: bool = False  # it waits for a turn of its own, and does not steer
    attachments: list[Attachment] = []


class TextItem(BaseItem):
    kind: Literal["text", "thinking"] = "text"
    status: Literal["open", "done", "interrupted"] = "open"


class ToolItem(BaseItem):
    """A tool call. Its `text` is the result."""

    kind: Literal["tool"] = "tool"
    status: Literal["running", "done", "failed", "interrupted"] = "running"
    name: str
    category: ToolCategory = "other"
    summary: str = ""  # the command, path or pattern
    input: dict[str, Any] = {}
    patch: list[PatchHunk] = []
    added: int = 0
    deleted: int = 0
    finished_at: float | None = None


class RequestItem(BaseItem):
    """A request and how it ended. Its `text` is the answer or the reason for a denial."""

    kind: Literal["request"] = "request"
    status: Outcome = "open"
    request: Request


class NoticeItem(BaseItem):
    kind: Literal["notice"] = "notice"
    level: Literal["info", "warning", "error"] = "info"
    code: str
    hint: str = ""


class TurnItem(BaseItem):
    """The end of a turn, with what it used."""

    kind: Literal["turn"] = "turn"
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = None
    duration_ms: int = 0


class UnknownItem(BaseItem):
    """Something the agent sent that we cannot read. Its `text` is the raw message."""

    kind: Literal["unknown"] = "unknown"
    label: str


Item = Annotated[
    PromptItem | TextItem | ToolItem | RequestItem | NoticeItem | TurnItem | UnknownItem,
    Field(discriminator="kind"),
]


@dataclass(frozen=True)
class Append:
    """More text for an open item."""

    id: str
    text: str
    revision: int = 0


Update = Item | Append


def is_notice(item: Item, code: str) -> bool:
    return isinstance(item, NoticeItem) and item.code == code


def cut_short(item: Item) -> Item | None:
    """What an open item becomes when its run ends. None if it is not open."""
    endings = {
        ("prompt", "queued"): "unsent",
        ("text", "open"): "interrupted",
        ("thinking", "open"): "interrupted",
        ("tool", "running"): "interrupted",
        ("request", "open"): "withdrawn",
    }
    ending = endings.get((item.kind, getattr(item, "status", "")))
    return item.model_copy(update={"status": ending}) if ending else None
