"""The commands that outlive their turn. They end with the process, so it must not sleep."""

from collections.abc import Callable, Iterator

from autosteer.agents.adapter import FindItem
from autosteer.agents.chat import Call, Event, Json
from autosteer.agents.codex.tools import command_in
from autosteer.agents.facts import BackgroundTask, ChatFacts
from autosteer.agents.items import ToolItem
from autosteer.agents.jsonrpc import JsonRpcChat, call, nothing

STILL_RUNNING = "[It went on in the background.]"


class Background:
    def __init__(self, rpc: JsonRpcChat, find: FindItem, facts: Callable[[], ChatFacts]) -> None:
        self._rpc = rpc
        self._find = find
        self._facts = facts
        self._processes: dict[str, Json] = {}  # by the id of its item, what names each to Codex

    def keep(self, thread_id: str, running: dict[str, Json]) -> Iterator[Event]:
        """Take over the commands that a turn has left running."""
        left = {id: item for id, item in running.items() if item["type"] == "commandExecution"}
        if not left:
            return
        tasks = [BackgroundTask(id=id, description=command_in(left[id]["command"])) for id in left]
        yield self._facts().but(tasks=[*self._facts().tasks, *tasks])

        def listed(said: Json) -> Iterator[Event]:
            alive = {each["itemId"]: each["processId"] for each in said["data"]}
            for id, process_id in alive.items():
                self._processes[id] = {"threadId": thread_id, "processId": process_id}
            if not said.get("nextCursor"):
                yield from self.forget(lambda id: id in left and id not in alive)

        params = {"threadId": thread_id}
        yield self._rpc.ask("thread/backgroundTerminals/list", params, listed, nothing)
        for id in left:  # An open item would be shown as stopped once the chat is at rest.
            if isinstance(tool := self._find(id), ToolItem):
                text = f"{tool.text}\n{STILL_RUNNING}".lstrip("\n")
                yield tool.model_copy(update={"status": "done", "text": text})

    def forget(self, is_over: Callable[[str], bool]) -> Iterator[Event]:
        facts = self._facts()
        if any(is_over(task.id) for task in facts.tasks):
            yield facts.but(tasks=[task for task in facts.tasks if not is_over(task.id)])

    def end_all(self, thread_id: str) -> Event:
        """Codex leaves a stopped turn's command running. Each that this ends is then completed."""
        params = {"threadId": thread_id}
        return self._rpc.ask("thread/backgroundTerminals/clean", params, nothing, nothing)

    def end(self, task_id: str) -> Call[object] | None:
        process = self._processes.get(task_id)
        return call("thread/backgroundTerminals/terminate", process, dict) if process else None
