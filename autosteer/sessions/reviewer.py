"""One question to an agent that can only read. It is no session, so it never needs a person."""

import uuid
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from autosteer.agents import chat
from autosteer.agents.adapters import DEFAULT, TRANSCRIBED, USAGE_RECORDS
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import Append, Item, NoticeItem, PromptItem, TextItem, ToolItem
from autosteer.agents.requests import Answer
from autosteer.config.files import read_object
from autosteer.events.jobs import JobControl
from autosteer.projects.claude_files import LOCAL_SETTINGS, SHARED_SETTINGS
from autosteer.sessions.chat.agents import ChatAgent, find_chat_agent
from autosteer.sessions.chat.meter import Meter
from autosteer.sessions.chat.process import ChatProcess
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.worktrees.model import Worktree

SILENCE_SECONDS = 600
DENIAL = Answer(decision="deny", text="A reviewer only reads. Go on without this.")


@dataclass(frozen=True)
class _Spender:
    id: str
    project_id: str
    worktree_id: str
    program: str
    branch: str | None


def find_reviewer(context: SessionContext, project_id: str, wanted: str, env: Env) -> ChatAgent:
    """Raise unless it can be held to reading, with the provider that the project has for it."""
    config, main = context.projects.settings(project_id), context.projects.get(project_id).path
    agent, other = find_chat_agent(config, wanted), "Choose another agent."
    agent.require("reviews", "cannot be held to reading only, so it cannot review", other)
    if config.devcontainer.exec_command:
        cause = "This project's agents run in a devcontainer, where a review cannot."
        raise Problem(cause, "Ask in a chat in Plan mode instead.", "bad_input")
    agent.find_program(config, env, Path(main))
    files = (Path(main, name) for name in (SHARED_SETTINGS, LOCAL_SETTINGS))
    is_routed = (DEFAULT.providers.chooses_provider(read_object(file)) for file in files)
    if agent.adapter is DEFAULT and any(is_routed):
        cause = f"This project chooses the provider of {agent.name}, which a review would not use."
        raise Problem(cause, other, "bad_input")
    if hole := next(iter(agent.adapter.holes_in_reviews(env)), None):
        cause = f"{agent.name} cannot be held to reading only: it would run {hole} unconfined."
        raise Problem(cause, other, "bad_input")
    return agent


class Reviewer:
    def __init__(
        self, context: SessionContext, agent: ChatAgent, worktree: Worktree, env: Env
    ) -> None:
        """What it uses is counted for the worktree."""
        self._context = context
        self._agent = agent
        self._env = env
        program, id = agent.adapter.id, f"review-{new_id()}"
        self._spender = _Spender(id, worktree.project_id, worktree.id, program, worktree.branch)
        prices = TRANSCRIBED[program].prices if program in TRANSCRIBED else None
        self._meter = Meter(self._spender, context.ledger, context.limits, prices, False)
        self._items: dict[str, Item] = {}
        self._facts = ChatFacts()
        self._conversation = str(uuid.uuid4())
        self._is_over = False

    def ask(self, prompt: str, folder: Path, job: JobControl, may_spend: Callable[[], None]) -> str:
        """Return its last reply. `may_spend` raises if it must not go on to another response."""
        context, agent, id = self._context, self._agent, self._spender.id
        command = agent.find_program(
            context.projects.settings(self._spender.project_id), self._env, folder
        )
        opening = chat.Opening(self._conversation)
        setup = chat.ChatSetup(opening, str(folder), str(folder), reviews=True)
        launch = agent.launch(command, setup, {**self._env, "PWD": str(folder)}, folder)
        protocol = agent.protocol(setup, launch.env, self._items.get)
        spawn = partial(ChatProcess, protocol=protocol, scheduler=context.scheduler)
        heard: SimpleQueue[object] = SimpleQueue()
        with closing(context.runs.start(id, launch, spawn)) as process:
            try:
                job.on_cancel(lambda: heard.put(Problem("Cancelled.", code="cancelled")))
                process.listen(heard.put, lambda why: heard.put(Problem(why, "Try again.")))
                take = partial(self._take, process, prompt, may_spend)
                take(protocol.greet())
                while not self._is_over:
                    if isinstance(message := heard.get(timeout=SILENCE_SECONDS), Problem):
                        raise message
                    take(protocol.read(message, self._facts))
            except Empty:
                raise Problem(f"{agent.name} has stopped answering.", "Try again.") from None
            finally:
                context.runs.end(id)
                self._count()
        return self._last_reply()

    def _take(
        self,
        process: ChatProcess,
        prompt: str,
        may_spend: Callable[[], None],
        events: Iterable[chat.Event],
    ) -> None:
        protocol, take = process.protocol, partial(self._take, process, prompt, may_spend)
        for event in events:
            match event:
                case chat.MustSend():
                    process.write(event.line)
                case chat.FilesMayChange():
                    process.write(event.reply)
                case chat.CannotGoOn():
                    raise event.problem
                case chat.Identified():
                    self._conversation = event.conversation_id
                case chat.Ready():
                    asked = PromptItem(id=str(uuid.uuid4()), text=prompt)
                    self._items[asked.id] = asked
                    take(protocol.prompt(asked, [], ""))
                case chat.RequestOpened():
                    take(protocol.answer(event.request, DENIAL, self._facts))
                case chat.Answered(failure=NoticeItem() as failure):
                    raise Problem(f"{protocol.name} failed: {failure.text}", failure.hint)
                case chat.Answered():
                    self._is_over = True
                case ChatFacts():
                    self._facts = event
                case Append() if item := self._items.get(event.id):
                    self._items[item.id] = item.model_copy(update={"text": item.text + event.text})
                case _ if isinstance(event, chat.Spending):
                    self._meter.note(event)
                case TextItem() | ToolItem() | NoticeItem():
                    self._items[event.id] = event
                    if isinstance(event, ToolItem):
                        self._count()
                        may_spend()

    def _count(self) -> None:
        """An agent that does not tell us of each response has them in its own files."""
        ledger, program = self._context.ledger, self._spender.program
        if program not in TRANSCRIBED:
            records = USAGE_RECORDS[program]
            with suppress(OSError):
                for source in records.sources_of(records.home_of(self._env), self._conversation):
                    ledger.count(self._spender, source)
        ledger.announce()

    def _last_reply(self) -> str:
        replies = (each for each in reversed(self._items.values()) if each.kind == "text")
        return next((each.text for each in replies if each.text.strip()), "")
