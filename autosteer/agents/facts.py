"""What is known of a chat besides its items."""

from typing import Literal, TypedDict, Unpack

from autosteer.agents.items import Source
from autosteer.system.model import Model, revised


class Todo(Model):
    id: str
    text: str
    status: Literal["pending", "in_progress", "completed"] = "pending"


class BackgroundTask(Model):
    id: str
    description: str


class ContextUse(Model):
    used: int
    limit: int


class FactChanges(TypedDict, total=False):
    effort: str | None
    directories: list[str]
    max_turns: int | None
    rules: list[str]
    fork: Source | None
    missing_from: str | None
    behind: bool
    version: str
    resolved_model: str
    context: ContextUse | None
    todos: list[Todo]
    tasks: list[BackgroundTask]
    traced: int
    scheduled: bool


class ChatFacts(Model):
    # What the user chose, and each new run is started with.
    effort: str | None = None
    directories: list[str] = []
    max_turns: int | None = None
    rules: list[str] = []  # allowed for this session
    fork: Source | None = None  # where its conversation begins, until that has a transcript
    missing_from: str | None = None  # the first item that the agent lacks, until it is given them
    behind: bool = False  # its terminal may have added to the conversation since we last read it
    # What the agent reported.
    version: str = ""
    resolved_model: str = ""
    context: ContextUse | None = None
    todos: list[Todo] = []
    tasks: list[BackgroundTask] = []
    traced: int = 0  # its last sequence number, which outlives a trace deleted by hand
    scheduled: bool = False  # this run has a loop or a reminder, which would end with it

    def but(self, **changes: Unpack[FactChanges]) -> "ChatFacts":
        return revised(self, changes)

    def cleared(self) -> "ChatFacts":
        """The facts of a chat whose agent starts afresh."""
        return self.but(todos=[], context=None, fork=None, missing_from=None)
