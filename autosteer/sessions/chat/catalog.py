"""The models and commands that an agent offers in a folder, asked of a process of their own."""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory

from autosteer.agents import chat
from autosteer.agents.adapters import TRANSCRIBED
from autosteer.agents.facts import ChatFacts
from autosteer.projects.start_folder import working_folder
from autosteer.sessions.chat.agents import ChatAgent, find_chat_agent
from autosteer.sessions.chat.process import ANSWER_WAIT_SECONDS, ChatProcess
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

COMMANDS_WAIT_SECONDS = 2  # An agent that has none may never say so.


def read_catalog(
    context: SessionContext, project_id: str, top: Path, start: str, wanted: str, client_env: Env
) -> chat.Catalog:
    require_folder(top)
    env, config = context.environments.for_child(client_env), context.projects.settings(project_id)
    agent = find_chat_agent(config, wanted)
    if agent.preset:  # It may be the repository's own.
        context.trust.require(project_id, top, start)
    trusted = not context.trust.review(project_id, top, start, agent.known_id).findings
    command = agent.find_program(config, env, top)
    with TemporaryDirectory() as empty:
        # Few agents can be told to load nothing from their folder.
        is_safe = trusted or agent.adapter.id in TRANSCRIBED
        folder, top = (working_folder(top, start), top) if is_safe else (Path(empty), Path(empty))
        setup = chat.ChatSetup(folder=str(folder), worktree=str(top), trusted=trusted, survey=True)
        return _survey(context, agent, command, setup, env)


def _survey(
    context: SessionContext, agent: ChatAgent, command: str, setup: chat.ChatSetup, env: Env
) -> chat.Catalog:
    launch, id = agent.launch(command, setup, env, Path(setup.folder)), f"survey-{new_id()}"
    protocol = agent.protocol(setup, launch.env, lambda _: None)
    spawn = partial(ChatProcess, protocol=protocol, scheduler=context.scheduler)
    with closing(context.runs.start(id, launch, spawn)) as process:
        try:
            return _listen(process)
        finally:
            context.runs.end(id, grace=0)


def _listen(process: ChatProcess) -> chat.Catalog:
    heard: SimpleQueue[object] = SimpleQueue()
    process.listen(heard.put, lambda cause: heard.put(Problem(cause, "Try again.", "exited")))
    protocol, found = process.protocol, None
    events = protocol.greet()
    with suppress(Empty):
        while True:
            for event in events:
                match event:
                    case chat.MustSend():
                        process.write(event.line)
                    case chat.CannotGoOn():
                        raise event.problem
                    case chat.Offered(whole=True):
                        return event.catalog
                    case chat.Offered():
                        found = event.catalog
            message = heard.get(timeout=COMMANDS_WAIT_SECONDS if found else ANSWER_WAIT_SECONDS)
            if isinstance(message, Problem):
                raise message
            events = protocol.read(message, ChatFacts())
    if found:
        return found
    raise Problem(f"{protocol.name} did not say what it offers.", "Try again.")
