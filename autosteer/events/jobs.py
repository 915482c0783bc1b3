"""Work that can outlast a second: it has an id, progress and output, and can be cancelled."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

from autosteer.events.bus import Bus
from autosteer.events.job_outputs import SavedOutputs
from autosteer.events.scheduler import Scheduler
from autosteer.system.cancelling import Cancellation, OnCancel
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure, Model, new_id
from autosteer.system.output import Output

log = logging.getLogger(__name__)

OUTPUT_KEPT = 64_000
FINISHED_KEPT = 50
PUBLISH_SECONDS = 0.05

Result = TypeVar("Result")


class Job(Model):
    id: str
    kind: str
    title: str
    project_id: str | None = None
    worktree_id: str | None = None
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    progress: float | None = None  # 0 to 1, when known
    detail: str = ""
    waits_for: str | None = None  # what someone else must do first
    output: str = ""  # its end, without escape codes
    written: int = 0  # how many characters it has printed
    result: str | None = None  # the id of what it made
    error: Failure | None = None


class JobOutput(Model):
    """What a job has printed, with its escape codes."""

    text: str
    next: int  # where to read on from
    end: str = ""  # follows `text` past the limit, and replaces the `end` that was read before


@dataclass(frozen=True)
class JobChanged:
    job: Job


@dataclass(frozen=True)
class JobRemoved:
    job_id: str


class JobControl(Cancellation):
    """What the work gets, to report progress and to notice a cancel."""

    def __init__(self, job: Job, bus: Bus, scheduler: Scheduler) -> None:
        super().__init__()
        self.job = job
        self.finished = threading.Event()
        self._bus = bus
        self._output: Output | None = Output()
        self._lock = threading.RLock()
        self._publisher = scheduler.timer(self.publish)

    def progress(self, detail: str, fraction: float | None = None) -> None:
        self.update(detail=detail, progress=fraction)

    def wait_for(self, what: str | None) -> None:
        self.update(waits_for=what, detail=f"Waiting for {what}" if what else "")

    def write(self, text: str) -> None:
        with self._lock:
            if self._output:
                output = (self.job.output + self._output.add(text))[-OUTPUT_KEPT:]
                self.update(output=output, written=self._output.length)

    def write_line(self, line: str) -> None:
        self.write(line if line.endswith("\r") else f"{line}\n")

    def read(self, since: int = 0) -> JobOutput | None:
        """Returns None once the job is over."""
        with self._lock:
            if not self._output:
                return None
            start = self._output.start
            return JobOutput(text=start[since:], next=len(start), end=self._output.end)

    def finish(self) -> None:
        with self._lock:
            self._output = None
        self.publish()
        self.finished.set()

    def update(self, **fields: object) -> None:
        with self._lock:
            self.job = self.job.model_copy(update=fields)
        if not self._publisher.running:
            self._publisher.start(PUBLISH_SECONDS)

    def publish(self) -> None:
        with self._lock:
            self._publisher.cancel()
            self._bus.publish(JobChanged(self.job))

    def check_cancelled(self) -> None:
        if self.cancelled:
            raise Problem(f"Cancelled: {self.job.title}.", code="cancelled")


class Jobs:
    def __init__(self, bus: Bus, scheduler: Scheduler, outputs: Path | None = None) -> None:
        """`outputs` is the folder that keeps what failed jobs have printed."""
        self._saved = SavedOutputs(outputs) if outputs else None
        self._bus = bus
        self._scheduler = scheduler
        self._lock = threading.Lock()
        self._jobs: dict[str, JobControl] = {}
        self._caller = threading.local()

    def start(
        self,
        kind: str,
        title: str,
        work: Callable[[JobControl], str | None],
        project_id: str | None = None,
    ) -> Job:
        """Run `work` in the background. What it returns becomes the job's `result`."""
        control = self._add(kind, title, project_id)
        self._scheduler.submit(partial(self._run_unattended, control, work))
        return control.job

    def run(
        self,
        kind: str,
        title: str,
        work: Callable[[JobControl], Result],
        project_id: str | None = None,
    ) -> Result:
        """Run `work` on this thread, while clients can watch and cancel it."""
        control = self._add(kind, title, project_id)
        if on_cancel := getattr(self._caller, "on_cancel", None):
            on_cancel(lambda: None if control.finished.is_set() else control.cancel())
        return self._run(control, work)

    @contextmanager
    def cancelled_with(self, on_cancel: OnCancel | None) -> Iterator[None]:
        """The jobs that this thread runs inside are cancelled along with whoever asked for them."""
        self._caller.on_cancel = on_cancel
        try:
            yield
        finally:
            self._caller.on_cancel = None

    def all(self) -> list[Job]:
        return [control.job for control in list(self._jobs.values())]

    def running(self) -> list[Job]:
        return [job for job in self.all() if job.state == "running"]

    def wait(self, job_id: str, timeout: float | None = None) -> Job:
        control = self._control(job_id)
        control.finished.wait(timeout)
        return control.job

    def output(self, job_id: str, since: int = 0) -> JobOutput:
        """The output of a job that is running, or has failed."""
        if (control := self._jobs.get(job_id)) and (running := control.read(since)):
            return running
        if saved := self._saved and self._saved.read(job_id):
            return JobOutput(text=saved[since:], next=len(saved))
        raise Problem("That output is no longer kept.", code="not_found")

    def cancel(self, job_id: str) -> None:
        control = self._control(job_id)
        if not control.finished.is_set():
            control.cancel()

    def stop(self, worktree_id: str, *kinds: str) -> None:
        """Return once no job of these kinds is running or waiting for this worktree."""
        own = [j.id for j in self.running() if j.worktree_id == worktree_id and j.kind in kinds]
        for job_id in own:
            self.cancel(job_id)
        for job_id in own:
            self.wait(job_id)

    def _control(self, job_id: str) -> JobControl:
        if control := self._jobs.get(job_id):
            return control
        raise Problem(f"There is no job {job_id}.", "It may have ended long ago.", "not_found")

    def _add(self, kind: str, title: str, project_id: str | None) -> JobControl:
        job = Job(id=new_id(), kind=kind, title=title, project_id=project_id)
        control = JobControl(job, self._bus, self._scheduler)
        with self._lock:
            finished = [key for key, other in self._jobs.items() if other.finished.is_set()]
            forgotten = finished[:-FINISHED_KEPT]
            for key in forgotten:
                del self._jobs[key]
            self._jobs[job.id] = control
        for key in forgotten:
            self._bus.publish(JobRemoved(key))
        control.publish()
        return control

    def _run_unattended(self, control: JobControl, work: Callable[[JobControl], object]) -> None:
        with suppress(Problem):  # The job carries it.
            self._run(control, work)

    def _run(self, control: JobControl, work: Callable[[JobControl], Result]) -> Result:
        try:
            control.check_cancelled()
            result = work(control)
            control.update(state="done", result=result if isinstance(result, str) else None)
            return result
        except Exception as error:
            if control.cancelled:
                control.update(state="cancelled")
                control.check_cancelled()
            problem = as_problem(error)
            if problem.code == "internal":
                log.exception("The job '%s' failed", control.job.title)
            control.update(state="failed", error=Failure.of(problem))
            raise problem from None
        finally:
            printed = control.read() if control.job.state != "done" else None
            if self._saved and printed and printed.text:
                self._saved.save(control.job.id, printed.text + printed.end)
            control.finish()
