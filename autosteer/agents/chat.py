"""How a chat talks to an agent, and the events that it hears, in terms that are the same for all.

A `ChatProtocol` does no I/O. The session writes the lines that it gives, and feeds it what comes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypedDict, TypeVar

from autosteer.agents.facts import ChatFacts, ContextUse
from autosteer.agents.items import Attachment, NoticeItem, PromptItem, Update
from autosteer.agents.requests import Answer, Request
from autosteer.agents.usage import PlanLimit, Response, Totals
from autosteer.config.schema import PermissionMode
from autosteer.system.model import Model

Json = dict[str, Any]
Result = TypeVar("Result", covariant=True)
McpAction = Literal["reconnect", "enable", "disable", "sign_in", "sign_out"]

# What an agent offers.


class ModeChoice(Model):
    id: PermissionMode
    label: str
    description: str
    only_at_start: bool = False  # a running process cannot be put into it


class ModelChoice(Model):
    value: str
    name: str
    description: str
    efforts: list[str]


class SlashCommand(Model):
    name: str
    description: str
    argument_hint: str


class Catalog(Model):
    models: list[ModelChoice]
    commands: list[SlashCommand]


class McpServer(Model):
    name: str
    status: str
    scope: str
    remote: bool  # only these have a sign-in
    error: str
    tools: list[str]


class Choice(TypedDict, total=False):
    effort: str | None
    mode: PermissionMode
    model: str


class TypedChoice(Choice, total=False):
    name: str


@dataclass(frozen=True)
class Opening:
    """How a process takes up its conversation. With neither of the two, that is a new one."""

    conversation_id: str
    resumes: bool = False
    forks: tuple[Path, str] | None = None  # a transcript, and the last line to take from it

    @property
    def has_a_past(self) -> bool:
        return self.resumes or self.forks is not None


# Events about the turn that is under way. Updates of items, and `ChatFacts`, are events too.


@dataclass(frozen=True)
class Awake:
    """The agent has started well enough to speak."""


@dataclass(frozen=True)
class Activity:
    text: str


@dataclass(frozen=True)
class Answered:
    """The agent has done what it could about a prompt."""

    stopped: bool
    failure: NoticeItem | None  # shown unless an earlier notice has given the cause


Progress = Update | Awake | Activity | Answered

# Events about usage.


@dataclass(frozen=True)
class TotalsReported:
    """At the end of a turn, the agent reports its totals since the conversation began."""

    id: str
    totals: Totals
    duration_ms: int


@dataclass(frozen=True)
class TotalsReset:
    pass


Spending = Response | PlanLimit | TotalsReported | TotalsReset

# Events that change the session.


@dataclass(frozen=True)
class Identified:
    conversation_id: str
    version: str


@dataclass(frozen=True)
class ModeChanged:
    mode: str


@dataclass(frozen=True)
class Working:
    pass


@dataclass(frozen=True)
class Resting:
    pass


@dataclass(frozen=True)
class PromptTaken:
    id: str


@dataclass(frozen=True)
class PromptOver:
    id: str
    taken: bool


@dataclass(frozen=True)
class RequestOpened:
    request: Request


@dataclass(frozen=True)
class RequestWithdrawn:
    id: str


@dataclass(frozen=True)
class FilesMayChange:
    """It waits for `reply`, so that its worktree's trust can be checked first."""

    hook_call: Json
    reply: Json


@dataclass(frozen=True)
class MustSend:
    line: Json


Signal = (
    Identified
    | ModeChanged
    | Working
    | Resting
    | PromptTaken
    | PromptOver
    | RequestOpened
    | RequestWithdrawn
    | FilesMayChange
    | MustSend
)
Event = Progress | ChatFacts | Spending | Signal

# Lines.


@dataclass(frozen=True)
class Call(Generic[Result]):
    """A line that the agent replies to."""

    id: str
    name: str
    line: Json
    parse: Callable[[Json], Result]


@dataclass(frozen=True)
class Reply:
    call_id: str
    result: Json
    error: str | None


@dataclass(frozen=True)
class Heard:
    raw: Any  # for the trace
    message: Any  # for `ChatProtocol.read`
    reply: Reply | None = None
    level: str = "strict"  # how well it could be read
    faults: tuple[str, ...] = ()
    kind: str = ""  # what the log calls one that has faults


@dataclass(frozen=True)
class UsageReport:
    totals: Totals | None = None
    limits: list[PlanLimit] = field(default_factory=list)


class ChatProtocol(Protocol):
    """There is one for each process. Only the session's messages call `read`."""

    @property
    def name(self) -> str:
        """Return the program's name, for error messages."""

    def hear(self, line: bytes) -> Heard:
        """Decode a line of output. This never fails, whatever the line is."""

    def read(self, message: Any, facts: ChatFacts) -> Iterator[Event]:
        """Each update of an item must have been taken in before the next event is asked for."""

    def redacted(self, raw: Any) -> bytes:
        """Return a message as JSON, without its secrets."""

    def hidden_in(self, text: str) -> str:
        """Return the text without the secrets that have passed through."""

    def prompt(
        self, prompt: PromptItem, files: Sequence[tuple[Attachment, bytes]], recap: str
    ) -> Json: ...

    def choice_in(self, prompt: str) -> TypedChoice:
        """Return what a prompt chooses, as a picker would."""

    def answer(self, request: Request, answer: Answer, facts: ChatFacts) -> tuple[Json, ChatFacts]:
        """The line, and the facts with what the answer grants from now on."""

    def greet(self) -> Call[object]:
        """Return the first call to the process of a chat."""

    def catalog(self) -> Call[Catalog]:
        """The only line to a process that was started with `catalog_arguments`."""

    def interrupt(self) -> Call[object]: ...

    def withdraw(self, prompt_id: str) -> Call[object]: ...

    def stop_task(self, task_id: str) -> Call[object]: ...

    def reload_commands(self) -> Call[object]: ...

    def choose_mode(self, mode: PermissionMode) -> Call[object]: ...

    def choose_model(self, model: str) -> Call[object]: ...

    def choose_effort(self, effort: str | None) -> Call[object]: ...

    def usage(self) -> Call[UsageReport]: ...

    def context_use(self) -> Call[ContextUse]: ...

    def mcp_servers(self) -> Call[list[McpServer]]: ...

    def act_on_mcp(self, name: str, action: McpAction) -> Call[str | None]:
        """Its result is the address to sign in at, if there is one."""
