"""What is known of a chat besides its items, and how messages change it."""

from typing import Any, Literal, TypedDict, Unpack

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.permissions import rules_of
from autosteer.agents.items import Source, ToolItem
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
    # What Claude Code reported.
    version: str = ""
    resolved_model: str = ""
    context: ContextUse | None = None
    todos: list[Todo] = []
    tasks: list[BackgroundTask] = []
    traced: int = 0  # its last sequence number, which outlives a trace deleted by hand
    scheduled: bool = False  # this run has a loop or a reminder, which would end with it

    def but(self, **changes: Unpack[FactChanges]) -> "ChatFacts":
        return revised(self, changes)

    def after(self, message: wire.Wire) -> "ChatFacts":
        match message:
            case wire.Init():
                return self.but(version=message.claude_code_version, resolved_model=message.model)
            case wire.Reset():
                return self.but(todos=[], context=None, fork=None)
            case wire.TasksChanged(tasks=tasks):
                return self.but(
                    tasks=[BackgroundTask(id=t.task_id, description=t.description) for t in tasks]
                )
        return self

    def after_tool(self, call: ToolItem, result: Any) -> "ChatFacts":
        if call.status != "done" or call.parent_id:
            return self
        if call.name in ("CronCreate", "ScheduleWakeup"):
            return self.but(scheduled=True)
        try:
            return self.but(todos=_todos_after(self.todos, call, result))
        except (KeyError, TypeError, ValueError):
            return self

    def after_grant(self, update: dict[str, Any]) -> "ChatFacts":
        """Claude Code forgets a session's grants when its process ends; the chat does not."""
        if update.get("destination") != "session":
            return self
        folders = [*self.directories, *update.get("directories", [])]
        rules = list(dict.fromkeys([*self.rules, *rules_of(update)]))
        return self.but(directories=list(dict.fromkeys(folders)), rules=rules)


def _todos_after(todos: list[Todo], call: ToolItem, result: Any) -> list[Todo]:
    given = call.input
    match call.name:
        case "TodoWrite":
            listed = enumerate(given["todos"])
            return [Todo(id=str(n), text=t["content"], status=t["status"]) for n, t in listed]
        case "TaskCreate":
            return [*todos, Todo(id=result["task"]["id"], text=given["subject"])]
        case "TaskUpdate" if given.get("status") == "deleted":
            return [todo for todo in todos if todo.id != given["taskId"]]
        case "TaskUpdate":
            return [_updated(todo, given) if todo.id == given["taskId"] else todo for todo in todos]
    return todos


def _updated(todo: Todo, given: dict[str, Any]) -> Todo:
    text, status = given.get("subject", todo.text), given.get("status", todo.status)
    return Todo(id=todo.id, text=text, status=status)
