import threading
from queue import SimpleQueue

from autosteer.events import scheduler as scheduler_module
from autosteer.events.scheduler import Scheduler
from tests.support.waiting import until

NEVER = 3600


def test_work_that_blocks_holds_no_other_work_back():
    scheduler, all_here = Scheduler(), threading.Barrier(21)
    for _ in range(20):
        scheduler.submit(all_here.wait)
    all_here.wait(30)
    assert not all_here.broken


def test_work_that_fails_is_logged(caplog):
    Scheduler().submit(lambda: 1 / 0)
    until(lambda: "ZeroDivisionError" in caplog.text)


def test_an_unused_worker_leaves_and_later_work_still_runs(monkeypatch):
    monkeypatch.setattr(scheduler_module, "WORKER_IDLE_SECONDS", 0.001)
    scheduler, workers = Scheduler(), SimpleQueue()
    for _ in range(20):
        scheduler.submit(lambda: workers.put(threading.current_thread()))
        worker = workers.get(timeout=30)
        worker.join(30)
        assert not worker.is_alive()


def test_a_timer_runs_once_by_its_last_deadline_unless_it_is_cancelled():
    scheduler, rang = Scheduler(), SimpleQueue()
    sooner, later, cancelled, last = (
        scheduler.timer(lambda name=name: rang.put(name))
        for name in ("sooner", "later", "cancelled", "last")
    )
    for timer in (sooner, later, cancelled):
        timer.start(NEVER)
    cancelled.cancel()
    later.start(2 * NEVER)
    sooner.start(0)
    assert rang.get(timeout=30) == "sooner"
    last.start(0.01)
    assert rang.get(timeout=30) == "last"
    assert [timer.running for timer in (sooner, later, cancelled)] == [False, True, False]


def test_a_timer_does_not_run_early():
    scheduler, rang = Scheduler(), SimpleQueue()
    due = scheduler.now() + 0.05
    scheduler.timer(lambda: rang.put(scheduler.now())).start(0.05)
    scheduler.timer(lambda: None).start(0)
    assert rang.get(timeout=30) >= due
