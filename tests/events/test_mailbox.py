import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from autosteer.events.mailbox import Mailbox
from autosteer.events.scheduler import Scheduler
from tests.support.fake_time import FakeScheduler


def test_messages_of_many_threads_run_one_at_a_time_and_each_threads_in_order():
    mailbox, alone, handled = Mailbox(Scheduler()), threading.Lock(), []

    def handle(sender, number):
        if alone.acquire(blocking=False):
            threading.Event().wait(0.0001)  # It lets other threads run.
            handled.append((sender, number))
            alone.release()

    def send(sender):
        for number in range(100):
            mailbox.post(partial(handle, sender, number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(4)))
    mailbox.ask(lambda: None)
    for sender in range(4):
        assert [number for each, number in handled if each == sender] == list(range(100))


def test_an_asker_gets_the_result_or_the_error():
    mailbox = Mailbox(Scheduler())
    with pytest.raises(ZeroDivisionError):
        mailbox.ask(lambda: 1 / 0)
    assert mailbox.ask(lambda: 42) == 42


def test_a_message_that_fails_is_logged_and_the_next_runs(caplog):
    mailbox = Mailbox(Scheduler())
    mailbox.post(lambda: 1 / 0)
    assert mailbox.ask(lambda: "ZeroDivisionError" in caplog.text)


def test_a_message_that_is_posted_by_another_runs_after_it():
    mailbox, handled = Mailbox(FakeScheduler()), []
    mailbox.post(lambda: (mailbox.post(lambda: handled.append("inner")), handled.append("outer")))
    assert handled == ["outer", "inner"]


def test_a_message_in_no_hurry_keeps_its_place_until_the_next_comes():
    mailbox, handled = Mailbox(FakeScheduler()), []
    mailbox.post(lambda: handled.append(1), hurry=False)
    assert handled == []
    mailbox.post(lambda: handled.append(2))
    assert handled == [1, 2]


def test_a_message_runs_on_its_senders_thread_only_if_none_is_before_it():
    mailbox, ran = Mailbox(scheduler := FakeScheduler()), []

    def first():
        mailbox.run_here(lambda: ran.append("from within"))
        ran.append("first")

    mailbox.run_here(first)
    assert ran[0] == "first"
    mailbox.post(lambda: ran.append("unhurried"), hurry=False)
    mailbox.run_here(lambda: ran.append("last"))
    scheduler.advance(0)
    assert ran == ["first", "from within", "unhurried", "last"]
