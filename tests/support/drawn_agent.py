"""A run of an agent terminal, under a fake clock and with no process."""

from dataclasses import replace

from autosteer.agents.adapters import DEFAULT
from autosteer.agents.requests import Answer
from autosteer.agents.table import AGENTS
from autosteer.config.schema import Preset
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.prompter import queue_prompt
from autosteer.sessions.terminal.run import AgentRun
from autosteer.sessions.terminal.terminal import Terminal
from tests.support.agents import SCREENS
from tests.support.fake_time import FakeScheduler
from tests.support.lone_state import LoneState


class DrawnAgent:
    """It stands where the PTY would: a test draws its screens, and reads the keys it got."""

    def __init__(self, folder, id, **planned):
        self.lone, self.clock = LoneState(folder, program=id), FakeScheduler()
        self.state, self.keys, self.saving, self.failures = self.lone.state, b"", False, []
        self.mailbox = SessionMailbox(self.clock, self.failures.append)
        self.terminal = Terminal(folder / "screen", self.clock)
        agent = AGENTS[id]
        plan = Plan(
            preset=Preset(id=id, name=agent.name, command=agent.command),
            agent=agent,
            argv=[agent.command],
            env={},
            native=True,
            local=False,
            conversation_id=None,
            resumes=False,
            known=agent.box is not None,
            has_prompt=False,
            types_prompt=False,
            fallback=False,
        )
        self.state.update("starting")
        self.run = AgentRun(
            replace(plan, **planned),
            self.state,
            self.terminal,
            self.clock,
            self.mailbox.post,
            is_saving=lambda: self.saving,
            taken=frozenset,
        )
        self.terminal.on_keys = self.type
        self.terminal.relay(self, lambda _: None, self.run.watcher)
        self._print(b"\x1b[?2004h")

    def relay(self, on_output, _on_exit):
        self._print = on_output

    def resize(self, *_size):
        pass

    def write(self, keys):
        self.keys += keys

    def draw(self, screen, status=None, swap=("", "")):
        text = (SCREENS / f"{screen}.txt").read_text().rstrip().replace(*swap)
        report = f"\x1b]7501;state={status}\x07" if status else ""
        self._print(f"\x1b[H\x1b[J{text}{report}".replace("\n", "\r\n").encode())

    def after(self, seconds):
        self.clock.advance(seconds)
        return self.state.info

    def answer(self, decision, **more):
        self.mailbox.command(lambda: self.state.answer(None, Answer(decision=decision, **more)))

    def send(self, text):
        self.mailbox.command(lambda: (queue_prompt(self.state, text), self.run.look()))

    def type(self, keys):
        self.run.typing(keys)
        self.mailbox.post(lambda: self.run.typed(keys, self.clock.now()))

    def hook(self, call):
        return self.mailbox.ask(lambda: self.run.hooked(DEFAULT.hooks.read(call), DEFAULT.hooks))
