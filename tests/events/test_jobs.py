import threading

import pytest

from autosteer.events.bus import Bus
from autosteer.events.jobs import (
    FINISHED_KEPT,
    OUTPUT_KEPT,
    PUBLISH_SECONDS,
    JobChanged,
    JobRemoved,
    Jobs,
)
from autosteer.events.queueing import JobQueue
from autosteer.events.scheduler import Scheduler
from autosteer.system.cancelling import Cancellation
from autosteer.system.errors import Problem
from tests.support.fake_time import FakeScheduler


def until_cancelled(job):
    cancelled = threading.Event()
    job.on_cancel(cancelled.set)
    cancelled.wait(30)
    raise OSError("Its program was killed.")


def test_progress_is_published_in_batches_and_the_end_at_once():
    bus, scheduler, seen = Bus(), FakeScheduler(), []
    bus.subscribe(JobChanged, lambda event: seen.append(event.job))

    def work(job):
        job.write_line("one")
        job.write_line("two")
        scheduler.advance(PUBLISH_SECONDS)
        job.write("x" * OUTPUT_KEPT)
        return "made"

    assert Jobs(bus, scheduler).run("test", "Count", work) == "made"
    assert [(job.state, job.output, job.result) for job in seen] == [
        ("running", "", None),
        ("running", "one\ntwo\n", None),
        ("done", "x" * OUTPUT_KEPT, "made"),
    ]
    assert scheduler.is_quiet


def test_a_job_carries_its_failure():
    def work(_):
        raise Problem("It broke.", "Mend it.", "broken")

    jobs = Jobs(Bus(), Scheduler())
    job = jobs.wait(jobs.start("test", "Break", work).id)
    assert (job.state, job.error.code, job.error.hint) == ("failed", "broken", "Mend it.")
    assert jobs.running() == []


def test_what_a_cancel_breaks_is_no_failure():
    jobs = Jobs(Bus(), Scheduler())
    id = jobs.start("test", "Wait", until_cancelled).id
    jobs.cancel(id)
    assert (jobs.wait(id).state, jobs.wait(id).error) == ("cancelled", None)


def test_a_job_is_cancelled_with_its_caller_unless_it_is_over():
    jobs, caller = Jobs(Bus(), Scheduler()), Cancellation()
    with jobs.cancelled_with(caller.on_cancel):
        finished = jobs.run("test", "Quick", lambda job: job)
        with pytest.raises(Problem, match="Cancelled: Slow"):
            jobs.run("test", "Slow", lambda job: (caller.cancel(), until_cancelled(job)))
    assert not finished.cancelled
    assert jobs.run("test", "Another's", lambda _: "made") == "made"


def test_only_finished_jobs_are_forgotten_the_oldest_first():
    bus, removed = Bus(), []
    bus.subscribe(JobRemoved, lambda event: removed.append(event.job_id))
    jobs = Jobs(bus, Scheduler())
    running = jobs.start("test", "Wait", until_cancelled)
    ids = [jobs.run("test", "Quick", lambda job: job.job.id) for _ in range(FINISHED_KEPT + 3)]
    assert removed == ids[:2]
    assert jobs.running() == [running]
    with pytest.raises(Problem, match="no job"):
        jobs.wait(ids[0])
    jobs.cancel(running.id)


def test_a_queued_job_waits_for_the_one_before_and_can_be_cancelled_meanwhile():
    jobs, queue, ran = Jobs(Bus(), Scheduler()), JobQueue(), []

    def queued(job):
        with queue.turn(job):
            ran.append(job.job.title)

    def first(job):
        with queue.turn(job):
            waiting, given_up = (jobs.start("test", title, queued) for title in ("Next", "Never"))
            jobs.cancel(given_up.id)
            assert jobs.wait(given_up.id).state == "cancelled"
            ran.append("First")
        return waiting.id

    jobs.wait(jobs.run("test", "First", first))
    assert ran == ["First", "Next"]
