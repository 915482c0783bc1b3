"""How a chat talks to an agent, and the events that it hears, in terms that are the same for all.

A `ChatProtocol` does no I/O. The session writes the lines that it gives, and feeds it what comes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypedDict, TypeVar, get_args

from autosteer.agents.facts import ChatFacts, ContextUse
from autosteer.agents.items import Attachment, Item, NoticeItem, PromptItem, Source, Update
from autosteer.agents.requests import Answer, Request
from autosteer.agents.usage import PlanLimit, Response, Totals
from autosteer.config.schema import PermissionMode
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.sandbox import Sandbox

if TYPE_CHECKING:  # Its patterns are compiled only for the first chat.
    from autosteer.agents.secrets import Secrets

Json = dict[str, Any]
Result = TypeVar("Result", covariant=True)
McpAction = Literal["reconnect", "enable", "disable", "sign_in", "sign_out"]

# What an agent offers.


class ModeChoice(Model):
    id: PermissionMode
    label: str
    description: str
    only_at_start: bool = False  # a running process cannot be put into it
    needs_network: bool = False  # in it the agent cannot ask for a host, so it takes the consent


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
    modes: list[ModeChoice] = []  # where they are known only from the running agent


class McpServer(Model):
    name: str
    status: str
    scope: str
    remote: bool  # only these have a sign-in
    error: str
    tools: list[str]
    actions: list[McpAction] = list(get_args(McpAction))  # that the agent can carry out


class Choice(TypedDict, total=False):
    effort: str | None
    mode: PermissionMode
    model: str


class TypedChoice(Choice, total=False):
    name: str


@dataclass(frozen=True)
class Opening:
    """How a process takes up its conversation. With neither of the two, that is a new one."""

    conversation_id: str = ""  # empty for a new one whose id the agent chooses
    resumes: bool = False
    forks: Source | None = None  # the last line to take from another conversation
    origin: Path | None = None  # that conversation's transcript, for an agent that has one

    @property
    def has_a_past(self) -> bool:
        return self.resumes or self.forks is not None


@dataclass(frozen=True)
class ChatSetup:
    """What one process is started for."""

    opening: Opening = Opening()
    folder: str = "."  # where it works, as it sees that
    worktree: str = "."  # the top of the worktree that this is in
    mode: PermissionMode = "default"
    model: str | None = None
    facts: ChatFacts = field(default_factory=ChatFacts)
    trusted: bool = True  # False only in a survey, which then must load nothing from the folder
    survey: bool = False  # it only says what it offers, and gets no prompt
    reviews: bool = False  # it can only read, and has no hooks or MCP servers
    contained: bool = False  # it runs in a devcontainer
    sandbox: Sandbox | None = None  # in Sandboxed mode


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
class Ready:
    """It has taken up its conversation, so prompts and choices may go to it."""

    past: Sequence[Item] | None = None
    """What its own copy holds, oldest first: nothing if that is new. None if it does not say."""


@dataclass(frozen=True)
class CannotGoOn:
    """Its process is ended with this error, and the prompts that it has not taken are kept."""

    problem: Problem


@dataclass(frozen=True)
class Offered:
    catalog: Catalog
    whole: bool = True  # False while its commands may still come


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
class TurnForgotten:
    """It has dropped this prompt, and all that followed, from its own copy."""

    prompt_id: str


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
    Ready
    | CannotGoOn
    | Offered
    | Identified
    | ModeChanged
    | Working
    | Resting
    | PromptTaken
    | PromptOver
    | TurnForgotten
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


class Heard(NamedTuple):
    raw: Any  # for the trace
    message: Any  # for `ChatProtocol.read`
    reply: Reply | None = None
    level: str = "strict"  # how well it could be read
    faults: tuple[str, ...] = ()
    kind: str = ""  # what the log calls one that has faults
    piece: str | None = None  # its text, if it has no faults and only adds to a streamed one
    is_urgent: bool = False  # that is a tool's input, after which the agent may wait for us


@dataclass(frozen=True)
class UsageReport:
    totals: Totals | None = None
    limits: list[PlanLimit] = field(default_factory=list)


class ChatProtocol(ABC):
    """There is one for each process. Only the session's messages call what gives events.

    Each update of an item is taken in before the next event is asked for.
    """

    def __init__(self, name: str, secrets: "Secrets") -> None:
        self.name = name  # of the program, for messages
        self.secrets = secrets
        self.can_resume = True  # A later process can take up its conversation.

    # What it says.

    @abstractmethod
    def hear(self, line: bytes) -> Heard:
        """Decode a line of output, on the reading thread. This never fails."""

    @abstractmethod
    def read(self, message: Any, facts: ChatFacts) -> Iterator[Event]: ...

    def redacted(self, raw: Any) -> bytes:
        """Return a message as JSON, without its secrets."""
        return self.secrets.redacted(raw)

    # What it is told.

    @abstractmethod
    def greet(self) -> Iterable[Event]:
        """Begin what ends in `Ready` or `CannotGoOn`, or for a survey in `Offered`."""

    @abstractmethod
    def takes(self, prompt: PromptItem, written: Sequence[PromptItem]) -> bool:
        """Whether a prompt can go out now, after those that it has been given and not yet taken.

        One that cannot is offered again whenever a prompt is taken or the agent comes to rest.
        """

    @abstractmethod
    def prompt(
        self, prompt: PromptItem, files: Sequence[tuple[Attachment, bytes]], recap: str
    ) -> Iterable[Event]: ...

    @abstractmethod
    def answer(self, request: Request, answer: Answer, facts: ChatFacts) -> Iterable[Event]:
        """It may raise a Problem before its first event, which keeps the request open."""

    @abstractmethod
    def interrupt(self) -> Iterable[Event]: ...

    def choice_in(self, prompt: str) -> TypedChoice:
        """Return what a prompt chooses, as a picker would."""
        return {}

    # Calls, which any thread may ask for. None means that nothing has to be sent.

    @abstractmethod
    def choose_mode(self, mode: PermissionMode) -> Call[object] | None: ...

    @abstractmethod
    def choose_model(self, model: str) -> Call[object] | None: ...

    @abstractmethod
    def choose_effort(self, effort: str | None) -> Call[object] | None: ...

    def withdraw(self, prompt_id: str) -> Call[object] | None:
        return None

    def stop_task(self, task_id: str) -> Call[object] | None:
        return None

    def reload_commands(self) -> Call[object] | None:
        return None

    def usage(self) -> Call[UsageReport] | None:
        return None

    def context_use(self) -> Call[ContextUse] | None:
        return None

    def mcp_servers(self) -> Call[list[McpServer]]:
        raise self._has_no_mcp()

    def act_on_mcp(self, name: str, action: McpAction) -> Call[str | None]:
        """Its result is the address to sign in at, if there is one."""
        raise self._has_no_mcp()

    def _has_no_mcp(self) -> Problem:
        cause = f"The MCP servers of {self.name} cannot be managed from a chat."
        return Problem(cause, "Use its own settings.", "bad_input")
