"""The order of a session's messages, errands and commands."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from autosteer.events.scheduler import Scheduler
from autosteer.sessions.mailbox import SessionMailbox


@pytest.fixture
def failures():
    return []


@pytest.fixture
def mailbox(failures):
    return SessionMailbox(Scheduler(), failures.append)


def test_a_long_command_holds_later_commands_back_but_no_other_message(mailbox):
    order, in_errand, go_on = [], threading.Event(), threading.Event()

    def steps():
        yield lambda: (in_errand.set(), go_on.wait(30))
        yield lambda: mailbox.ask(lambda: order.append("the errand's message"))
        order.append("long")

    with ThreadPoolExecutor() as pool:
        pool.submit(mailbox.long_command, steps())
        in_errand.wait(30)
        mailbox.command_later(lambda: order.append("second"))
        mailbox.command_later(lambda: order.append("third"))
        mailbox.ask(lambda: order.append("message"))
        go_on.set()
        mailbox.command(lambda: order.append("fourth"))
    assert order == ["message", "the errand's message", "long", "second", "third", "fourth"]


def test_a_long_command_gets_its_errands_error_and_lets_go_when_it_fails(mailbox):
    tidied = []

    def steps():
        try:
            yield lambda: 1 / 0
        finally:
            yield lambda: tidied.append(True)

    with pytest.raises(ZeroDivisionError):
        mailbox.long_command(steps())
    assert mailbox.command(lambda: tidied) == [True]


def test_a_long_commands_errand_follows_those_that_were_sent_before(mailbox):
    order = []

    def steps():
        mailbox.errand(lambda: order.append("earlier"))
        yield lambda: order.append("own")

    mailbox.long_command(steps())
    assert order == ["earlier", "own"]


def test_only_a_failure_that_nobody_waits_for_is_the_sessions(mailbox, failures):
    mailbox.post(lambda: 1 / 0)
    mailbox.command_later(lambda: [][0])
    with pytest.raises(KeyError):
        mailbox.command(lambda: {}[0])
    assert list(map(type, failures)) == [ZeroDivisionError, IndexError]
