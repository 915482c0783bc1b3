"""Sessions as they are stored, shown and announced."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self, TypedDict, get_args

from pydantic import AfterValidator, Field

from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import Update
from autosteer.agents.requests import Request
from autosteer.agents.table import AGENTS
from autosteer.config.schema import PermissionMode
from autosteer.projects.start_folder import working_folder
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model

State = Literal["starting", "busy", "waiting", "idle", "error", "exited", "unknown"]
Mode = PermissionMode
Effort = Annotated[str, Field(pattern=r"^\w[\w-]{0,39}$")]
Kind = Literal["chat", "terminal"]
TurnOutcome = Literal["done", "stopped", "failed"]
Env = Mapping[str, str]

SHELL = "shell"
NAME_LIMIT = 200
MOST_ATTACHMENTS = 20


def as_mode(name: object) -> Mode | None:
    """None for one that an agent has and we do not know."""
    return next((mode for mode in get_args(Mode) if mode == name), None)


def _few_enough(ids: list[str]) -> list[str]:
    if len(ids) > MOST_ATTACHMENTS:
        cause = f"A prompt can have at most {MOST_ATTACHMENTS} attachments."
        raise Problem(cause, "Remove some, or name their paths instead.", "bad_input")
    return ids


AttachmentIds = Annotated[list[str], AfterValidator(_few_enough)]


class SessionOptions(Model):
    """With neither `agent` nor `shell`, the session is a chat."""

    chat: str | None = None  # the chat's agent, if not the default one
    agent: str | None = None  # a terminal's preset
    shell: bool = False
    mode: Mode | None = None
    model: str | None = None
    effort: Effort | None = None
    attachments: AttachmentIds = []  # for a chat's first prompt
    name: str | None = Field(default=None, max_length=NAME_LIMIT)


class SessionRecord(Model):
    """What a session keeps when the server stops."""

    id: str
    name: str
    named: bool = False  # by the user or after a prompt, so the name stays
    kind: Kind
    agent: str  # a chat agent's id; for a terminal, a preset's id or "shell"
    program: str = "claude"  # the id of the agent that a preset runs, or "shell"
    preset_name: str = ""  # or the name of a chat's agent
    fixed: bool = False  # the shell of its worktree's Terminal tab
    awaits_set_up: bool = False  # a task's own, until its worktree is ready
    draft_key: str = ""  # of its first prompt, which is sent only once
    project_id: str
    worktree_id: str
    branch: str | None
    path: str  # of its worktree
    folder: str = ""  # where it starts, from there
    conversation_id: str | None = None
    left_behind: list[str] = []  # conversations that its terminal has left, and its items lack
    agent_home: str | None = None  # where the agent keeps its conversations
    route: str = ""  # stands for the provider that its environment chose for Claude
    providers: str = ""  # stands for all the provider variables that it last started with
    transcript: str | None = None  # the agent's own file of a conversation
    transcript_read: int = 0  # how many of its bytes our items cover
    journal: str | None = None  # the file that a terminal agent needs to resume
    spoken: bool = False  # a terminal agent's conversation has had a turn
    unsent: list[str] = []  # prompts that a terminal agent has not taken yet
    unanswered: list[str] = []  # those that it has taken since it was last at rest
    asleep: bool = False  # a terminal agent hibernates, or is not yet back from that
    background: int = 0  # a terminal agent's tasks
    team: int = 0
    notice: str = ""  # something that went wrong beside the agent, until it is dismissed
    mode: Mode = "default"
    model: str | None = None
    chat: ChatFacts = ChatFacts()
    state: State = "idle"
    error: Failure | None = None
    unseen: bool = False
    cut_off: bool = False  # its last turn, by the server's end
    over_budget: str = ""  # says which budget stopped its last turn
    over_budget_at: float = 0
    last_message: str = ""
    cost_usd: float = 0
    closed: bool = False
    closed_at: float = 0
    created_at: float = Field(default_factory=time.time)
    changed_at: float = Field(default_factory=time.time)  # when `state` last changed

    @property
    def cwd(self) -> Path:
        return working_folder(self.path, self.folder)

    @property
    def agent_name(self) -> str:
        return AGENTS[self.program].name if self.program in AGENTS else self.preset_name

    def mode_after(self, reported: object) -> Mode:
        """Return its mode once its agent reports one. Only a launch makes or ends a sandbox."""
        mode = as_mode(reported) or self.mode
        return self.mode if "sandboxed" in (mode, self.mode) else mode

    def copied_to(self, worktree_id: str, is_main: bool = False) -> Self:
        """With the leeway that a copy has. Never asking is for one chat, the rest for one place."""
        if worktree_id == self.worktree_id:
            mode = "default" if self.mode == "bypassPermissions" else self.mode
            return self.model_copy(update={"mode": mode})
        stays = self.mode == "plan" or (self.mode == "sandboxed" and not is_main)
        facts = self.chat.but(rules=[], directories=[])
        return self.model_copy(update={"mode": self.mode if stays else "default", "chat": facts})


class Notes(TypedDict, total=False):
    """The fields of a record that may be changed from outside its session."""

    name: str
    named: bool
    awaits_set_up: bool
    draft_key: str
    branch: str | None
    path: str
    notice: str
    unseen: bool
    cost_usd: float


class Changes(Notes, total=False):
    """Those that its session may change. `state` is derived, and the rest are for life."""

    kind: Kind
    program: str
    preset_name: str
    fixed: bool
    worktree_id: str
    folder: str
    conversation_id: str | None
    left_behind: list[str]
    agent_home: str | None
    route: str
    providers: str
    transcript: str | None
    transcript_read: int
    journal: str | None
    spoken: bool
    unsent: list[str]
    unanswered: list[str]
    asleep: bool
    background: int
    team: int
    mode: Mode
    model: str | None
    chat: ChatFacts
    error: Failure | None
    cut_off: bool
    over_budget: str
    over_budget_at: float
    last_message: str
    closed: bool
    closed_at: float


class SessionInfo(SessionRecord):
    pid: int | None = None
    paused: bool = False  # its process, until what has changed is trusted
    activity: str = ""  # what a busy agent is doing
    request: Request | None = None  # the oldest of `requests`
    requests: list[Request] = []
    unanswered: list[str] = Field(default=[], exclude=True)  # too long to go with each change

    @property
    def working(self) -> bool:
        """An agent is in the middle of a turn."""
        return self.agent != SHELL and self.state in ("starting", "busy", "waiting")

    @property
    def judging(self) -> bool:
        """The session waits only for auto-approval."""
        return bool(self.requests) and all(request.judging for request in self.requests)


@dataclass(frozen=True)
class SessionChanged:
    session: SessionInfo
    previous: SessionInfo | None


@dataclass(frozen=True)
class TurnStarted:
    """An agent has a prompt, or has gone to work by itself. One `TurnEnded` follows."""

    session: SessionInfo


@dataclass(frozen=True)
class TurnEnded:
    session: SessionInfo
    outcome: TurnOutcome


@dataclass(frozen=True)
class SessionRemoved:
    session_id: str


@dataclass(frozen=True)
class ItemsChanged:
    session_id: str
    updates: list[Update]


@dataclass(frozen=True)
class ItemsRemoved:
    session_id: str
    ids: list[str]
