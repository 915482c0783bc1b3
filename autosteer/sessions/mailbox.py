"""The order in which things happen to one session.

A *message* runs alone, and never waits for git or a child. Such work is an *errand*: errands run in
order on another thread. A *command* is a message from outside. One that needs errands, such as a
switch of view, holds later commands back until it is over, while other messages go on.
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from autosteer.events.mailbox import Mailbox, fulfil
from autosteer.events.scheduler import Scheduler, Work

Result = TypeVar("Result")

Steps = Generator[Work, None, None]
"""A long command. It yields an errand, and goes on as a message once that has run or raised."""


class SessionMailbox:
    """Any thread may call it, but no message may wait for a result, nor an errand for a command."""

    def __init__(self, scheduler: Scheduler, on_failure: Callable[[Exception], None]) -> None:
        self._messages = Mailbox(scheduler)
        self._errands = Mailbox(scheduler)
        self._on_failure = on_failure  # of a message that nobody waits for
        self._commands: list[Work] = []
        self._holding = False

    def post(self, message: Work, *, hurry: bool = True) -> None:
        self._messages.post(partial(self._attempt, message), hurry=hurry)

    def run_here(self, message: Work) -> None:
        self._messages.run_here(partial(self._attempt, message))

    def ask(self, message: Callable[[], Result]) -> Result:
        return self._messages.ask(message)

    def errand(self, work: Work) -> None:
        self._errands.post(work)

    def command(self, message: Callable[[], Result]) -> Result:
        future: Future[Result] = Future()
        self._enqueue(partial(fulfil, future, message))
        return future.result()

    def command_later(self, message: Work) -> None:
        self._enqueue(partial(self._attempt, message))

    def long_command(self, steps: Steps) -> None:
        over: Future[None] = Future()
        self._enqueue(partial(self._step, steps, None, over))
        over.result()

    def _attempt(self, message: Work) -> None:
        try:
            message()
        except Exception as error:
            self._on_failure(error)

    def _enqueue(self, command: Work) -> None:
        self._commands.append(command)
        self._messages.post(self._run_next)

    def _run_next(self) -> None:
        if self._commands and not self._holding:
            self._commands.pop(0)()

    def _step(self, steps: Steps, error: BaseException | None, over: Future[None]) -> None:
        try:
            errand = steps.throw(error) if error else next(steps)
        except StopIteration:
            over.set_result(None)
        except Exception as failure:
            over.set_exception(failure)
        else:
            self._holding = True
            return self._errands.post(partial(self._run_errand, errand, steps, over))
        self._holding = False
        for _ in range(len(self._commands)):
            self._messages.post(self._run_next)

    def _run_errand(self, errand: Work, steps: Steps, over: Future[None]) -> None:
        done: Future[object] = Future()
        fulfil(done, errand)
        self._messages.post(partial(self._step, steps, done.exception(), over))
