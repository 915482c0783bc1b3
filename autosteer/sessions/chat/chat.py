"""What can be asked of a session while it is a chat. Any thread may ask."""

from collections.abc import Callable, Sequence
from typing import TypeVar, Unpack

from autosteer.agents.adapters import TRANSCRIBED
from autosteer.agents.chat import Call, Catalog, ChatProtocol, Choice
from autosteer.agents.facts import FactChanges
from autosteer.events.scheduler import Work
from autosteer.sessions.chat.agents import ChatAgent
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.driver import ChatDriver
from autosteer.sessions.chat.meter import fill_in_turns
from autosteer.sessions.chat.process import ANSWER_WAIT_SECONDS, ChatProcess
from autosteer.sessions.model import Changes, Env, SessionInfo
from autosteer.sessions.session import Session
from autosteer.system.errors import Problem
from autosteer.usage.ledger import Ledger

Result = TypeVar("Result")


class Chat:
    """Each command is refused if, when its turn comes, the session is closed or a terminal."""

    def __init__(self, session: Session) -> None:
        self.id = session.id
        self._session = session
        self.conversation = self._driver.conversation

    @property
    def info(self) -> SessionInfo:
        return self._session.info

    @property
    def agent(self) -> ChatAgent:
        return self._driver.agent

    def submit(
        self,
        text: str,
        env: Env,
        attachments: Sequence[str],
        *,
        later: bool = False,
        draft_key: str = "",
    ) -> None:
        self._session.check_trust(for_a_prompt=True)
        self._command(lambda driver: driver.send(text, env, attachments, later, draft_key))

    def withdraw(self, prompt_id: str) -> None:
        """Take a prompt out of the conversation, unless the agent has read it."""
        if self._command(lambda driver: driver.has_written(prompt_id)):
            self.tell(lambda agent: agent.withdraw(prompt_id))
        self._command(lambda driver: driver.withdraw(prompt_id))

    def tell(self, call: Callable[[ChatProtocol], Call[object] | None]) -> None:
        """Make the call, if there is a process or one is starting."""
        held_up, process = self._command(lambda driver: (driver.is_held_up, driver.process))
        if process := self._woken(self._session.env) if held_up else process:
            process.tell(call(process.protocol))

    def ask(self, env: Env, call: Callable[[ChatProtocol], Call[Result]]) -> Result:
        """Wake the chat for the answer to a call."""
        process = self._woken(env)
        return process.answer_to(call(process.protocol))

    def offered(self) -> Catalog | None:
        """Return its models and commands, if a process of it has told them."""
        return self._command(lambda driver: driver.offered)

    def require_able_to_sandbox(self) -> None:
        self._driver.require_able_to_sandbox(self._session.env)

    def restart_with(self, **facts: Unpack[FactChanges]) -> None:
        """Change what the agent takes only at its start. It applies once the chat is idle."""
        self._command(lambda driver: driver.restart_with(**facts))

    def remember(self, **choice: Unpack[Choice]) -> None:
        """Keep a choice for every later run."""
        self._command(lambda driver: driver.remember(**choice))

    def remember_before_start(self, **choice: Unpack[Choice]) -> bool:
        """Keep a choice, or return False if a process already has its arguments."""
        return self._command(lambda driver: driver.remember_before_start(**choice))

    def show_usage(self, ledger: Ledger) -> None:
        self._command(lambda driver: fill_in_turns(driver.conversation, ledger))

    def end_if_at_rest(self) -> bool:
        """Give up the process unless it has work. True if there is none now."""
        return self._command(ChatDriver.end_if_at_rest)

    def catch_up(self) -> None:
        """Read what the agent's transcript has gained while this chat had no process."""
        self._session.long_command(lambda: self._driver.catch_up())

    def learn_what_was_taken(self, env: Env) -> None:
        """After a crash, a prompt may read as unsent although the agent has it."""
        self.catch_up()
        is_told = self.info.conversation_id and self.info.program not in TRANSCRIBED
        if is_told and self.info.cut_off and self.conversation.last_unsent():
            self._woken(env)

    def take_over(self, changes: Changes, source: Conversation | None, before: int | None) -> None:
        """Give a new chat its conversation, with a copy of another's items before a position."""
        self._session.long_command(lambda: self._driver.take_over(changes, source, before))

    def rewind(self, prompt_id: str, first: Work) -> None:
        """Forget a prompt and all after it. A closed chat keeps the conversation as it was.

        No prompt comes between this and `first`, and nothing is done if that raises.
        """
        self._session.long_command(lambda: self._driver.rewind(prompt_id, first))

    def _woken(self, env: Env) -> ChatProcess:
        self._session.check_trust()
        started = self._command(lambda driver: driver.woken(env))
        try:
            return started.result(ANSWER_WAIT_SECONDS)
        except TimeoutError:
            raise Problem(f"{self.info.agent_name} has not started yet.", "Try again.") from None

    @property
    def _driver(self) -> ChatDriver:
        driver = self._session.driver
        if not isinstance(driver, ChatDriver):
            raise Problem("That session is a terminal, not a chat.", code="bad_input")
        return driver

    def _command(self, message: Callable[[ChatDriver], Result]) -> Result:
        return self._session.command(lambda: message(self._driver))
