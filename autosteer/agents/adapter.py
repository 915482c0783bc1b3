"""What we can do with an agent beyond reading its screen. Its own package supplies each part."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from autosteer.agents.abilities import Ability
from autosteer.agents.chat import ChatProtocol, ChatSetup, Json, ModeChoice, ModelChoice
from autosteer.agents.items import Item, Update
from autosteer.agents.patches import ProposedChange
from autosteer.agents.program import Env, Program
from autosteer.agents.requests import Answer, Request
from autosteer.agents.usage import Prices
from autosteer.config.schema import Config, PermissionMode
from autosteer.system.cancelling import OnCancel
from autosteer.system.model import Model
from autosteer.system.sandbox import IS_POSSIBLE, Sandbox

FindItem = Callable[[str], Item | None]
"""It must also know the updates that have been given so far."""


class Summary(Model):
    id: str
    first_prompt: str
    changed_at: float


@dataclass(frozen=True)
class HookCall:
    """What a terminal agent's hook says. Whatever it does not say is None."""

    files_may_change: bool = False
    from_subagent: bool = False
    conversation_id: str | None = None
    mode: object = None
    prompt: str | None = None  # that it is about to take
    last_reply: str | None = None  # of a turn that has ended
    request: Request | None = None  # for whose answer it waits


class Transcripts(Protocol):
    """Reads the files in which an agent keeps its conversations."""

    def home_of(self, env: Env) -> Path: ...

    def with_home(self, env: Env, home: Path) -> dict[str, str]:
        """The environment in which it keeps its conversations there."""

    def find_transcript(self, home: Path | str | None, conversation_id: str | None) -> Path | None:
        """Return a conversation's file, or None until it has one."""

    def conversations_in(
        self, home: Path, folder: Path, except_for: Collection[object]
    ) -> list[Summary]: ...

    def copy_conversations(self, home: Path, source: Path, target: Path) -> None:
        """Make the agent offer one folder's conversations in another too."""

    def summarise(self, file: Path) -> Summary | None: ...

    def holder_of(self, home: Path, conversation_id: str | None) -> int | None:
        """Return the id of the process that has a conversation open."""

    def ending_of(self, file: Path) -> bytes:
        """Return enough of a transcript to hold the ids of its last lines."""

    def updates_in(
        self, file: Path, offset: int, find: FindItem
    ) -> Iterator[tuple[Iterator[Update], int]]:
        """Yield what each line from `offset` on holds, with the offset after it."""

    def mode_at_exit(self, file: Path, offset: int) -> str | None:
        """The mode that its terminal was left in, if it has noted that since `offset`."""


class Hooks(Protocol):
    """An agent that has these takes up changed settings by itself, so it is guarded as it runs."""

    ENV_FILE_VARIABLE: str  # names a file that its shell reads before each command

    def install(self, args: list[str], folder: Path, file: Path, url: str, token: str) -> list[str]:
        """The arguments with which its terminal calls `url`. It may write `file` for that."""

    def read(self, call: Json) -> HookCall: ...

    def reply(self, request: Request, answer: Answer) -> Json: ...


class Edits(Protocol):
    def proposed_change(
        self, tool: str | None, given: dict[str, Any], folder: Path
    ) -> ProposedChange | None: ...

    def planned_write(self, hook_call: Mapping[str, Any], folder: Path) -> tuple[Path, str] | None:
        """The file that a tool is about to write, and its text afterwards."""


class AskRules(Protocol):
    """The rules in its settings that say to ask a person."""

    def own_settings_files(self, home: Path) -> Iterator[Path]: ...

    def matching_rule(
        self, settings: Mapping[str, Any], tool: str | None, asked: str
    ) -> str | None: ...


class Providers(Protocol):
    """Tells what decides where an agent's requests go."""

    def route_of(self, env: Env) -> str: ...

    def chooses_provider(self, settings: Mapping[str, Any]) -> bool: ...


class OwnSandbox(Protocol):
    """An agent's own sandbox, which holds it to our bounds in Sandboxed mode."""

    @property
    def NEEDS(self) -> Sequence[str]: ...

    def arguments(self, sandbox: Sandbox, env: Env) -> list[str]:
        """Return what switches it on in its terminal."""

    def variables(self, sandbox: Sandbox, env: Env) -> dict[str, str]: ...

    def widenings(self, env: Env, folder: Path) -> Iterator[str]:
        """Name the settings of the user's and the project's that it obeys in spite of ours."""


class OneShot(Protocol):
    def ask(
        self,
        prompt: str,
        schema: Mapping[str, Any],
        program: str,
        env: Env,
        timeout: float,
        on_cancel: OnCancel | None = None,
    ) -> dict[str, Any]:
        """One question to its small model, which gets no tools."""


@dataclass(frozen=True, kw_only=True)
class Adapter:
    """An agent that can be a chat."""

    id: str  # of its entry in the table
    chat_id: str  # what `--chat` calls it
    program: Program
    protocol: Callable[[ChatSetup, Env, FindItem], ChatProtocol]
    abilities: frozenset[Ability]
    modes: Sequence[ModeChoice]
    efforts: Sequence[str] = ()  # empty where only its models say which there are
    aliases: Sequence[ModelChoice] = ()  # models to offer when it cannot be asked for its own
    has_mode_from_start: bool = False
    """Only a new process can be given another mode."""
    sandbox: OwnSandbox | None = None
    holes_in_reviews: Callable[[Env], Iterable[str]] = lambda env: ()
    """What the user's own settings would let it run in spite of `ChatSetup.reviews`."""
    terminal_arguments: Callable[[PermissionMode], list[str]] = lambda mode: []
    """What holds its terminal to a chat's mode, where the table of agents has no flag for that."""
    terminal_variables: Callable[[ChatSetup, Env], dict[str, str]] = lambda setup, env: {}
    """What holds any of its terminals to a mode. They go into a container too."""
    terminal_objection: Callable[[ChatSetup, Env, str | None], str] = lambda setup, env, shown: ""
    """Why no prompt may go to the model that its input box names, which is None if unseen."""

    @property
    def modes_here(self) -> list[ModeChoice]:
        """Those that this system can hold."""
        return [mode for mode in self.modes if IS_POSSIBLE or mode.id != "sandboxed"]

    def find_program(self, config: Config, env: Env) -> str:
        return self.program.find(self.program.configured_command(config), env)


@dataclass(frozen=True, kw_only=True)
class TranscribedAdapter(Adapter):
    """One whose conversations we read from its files. Any other tells its own when it is ready."""

    transcripts: Transcripts
    prices: Prices
    edits: Edits
    providers: Providers
    oneshot: OneShot
    hooks: Hooks | None = None
    ask_rules: AskRules | None = None
