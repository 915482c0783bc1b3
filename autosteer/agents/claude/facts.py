"""How Claude Code's messages change what is known of a chat."""

from typing import Any

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.permissions import rules_of
from autosteer.agents.facts import BackgroundTask, ChatFacts, Todo
from autosteer.agents.items import ToolItem


def after(facts: ChatFacts, message: wire.Wire) -> ChatFacts:
    match message:
        case wire.Init():
            return facts.but(version=message.claude_code_version, resolved_model=message.model)
        case wire.Reset():
            return facts.cleared()
        case wire.TasksChanged(tasks=tasks):
            return facts.but(
                tasks=[BackgroundTask(id=t.task_id, description=t.description) for t in tasks]
            )
    return facts


def after_tool(facts: ChatFacts, call: ToolItem, result: Any) -> ChatFacts:
    if call.status == "done" and call.name in ("CronCreate", "ScheduleWakeup"):
        return facts.but(scheduled=True)
    if call.status != "done" or call.parent_id:
        return facts
    try:
        return facts.but(todos=_todos_after(facts.todos, call, result))
    except (KeyError, TypeError, ValueError):
        return facts


def after_grant(facts: ChatFacts, update: dict[str, Any]) -> ChatFacts:
    """Claude Code forgets a session's grants when its process ends; the chat does not."""
    if update.get("destination") != "session":
        return facts
    folders = [*facts.directories, *update.get("directories", [])]
    rules = list(dict.fromkeys([*facts.rules, *rules_of(update)]))
    return facts.but(directories=list(dict.fromkeys(folders)), rules=rules)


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
