"""Runs the steps, and words their results and the machine's facts for a bug report."""

import platform
import resource
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from autosteer import __version__
from autosteer.cli.self_test.scratch import Scratch
from autosteer.cli.self_test.steps import MainJob
from autosteer.system import wsl
from autosteer.system.bundle import build_id
from autosteer.system.environment import user_shell
from autosteer.system.errors import Problem

LOG_LINES = 40


@dataclass
class Step:
    title: str
    state: str  # ok, failed or skipped
    seconds: float = 0
    detail: str = ""

    def __str__(self) -> str:
        if self.state == "failed":
            return f"FAILED  {self.title}: {self.detail}"
        return f"{self.state:7} {self.title}" + f" ({self.seconds} s)" * (self.state == "ok")


@dataclass
class Report:
    machine: dict[str, str]
    ok: bool = True
    steps: list[Step] = field(default_factory=list)
    log: list[str] = field(default_factory=list)  # the end of the server's, after a failure


def self_test(say: Callable[[str], object]) -> Report:
    """`say` gets the report's text as it comes about."""
    with (
        tempfile.TemporaryDirectory(prefix="autosteer-self-test-") as folder,
        closing(Scratch(Path(folder).resolve())) as scratch,
    ):
        report = Report({name: _private(fact) for name, fact in _machine(scratch).items()})
        say("".join(f"{name}: {fact}\n" for name, fact in report.machine.items()))
        for title, act in MainJob(scratch).steps().items():
            step = _take(title, act) if report.ok else Step(title, "skipped")
            report.steps.append(step)
            report.ok = step.state == "ok"
            say(str(step))
        if not report.ok and (lines := scratch.logs()[-LOG_LINES:]):
            report.log = list(map(_private, lines))
            say("\n".join(["", "The end of the server's log:", *report.log]))
    return report


def _take(title: str, act: Callable[[], None]) -> Step:
    began, state, detail = time.monotonic(), "ok", ""
    try:
        act()
    except Exception as error:  # Whatever it is, it belongs in the report.
        state, detail = "failed", str(error) if isinstance(error, Problem) else repr(error)
    return Step(title, state, round(time.monotonic() - began, 1), _private(detail))


def _machine(scratch: Scratch) -> dict[str, str]:
    try:
        git = scratch.git("--version")
    except Problem as problem:
        git = problem.message
    ignores_case = scratch.repository.with_name(scratch.repository.name.upper()).exists()
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    return {
        "AutoSteer": build_id() or f"{__version__}, not a built file",
        "System": platform.platform() + ", in WSL" * wsl.is_wsl(),
        "Python": platform.python_version(),
        "Git": git,
        "Shell": user_shell(scratch.env),
        "Disk": f"{scratch.folder.parent}, which {'ignores' if ignores_case else 'minds'} case",
        "Open files": " of ".join("any" if n == resource.RLIM_INFINITY else str(n) for n in limits),
    }


def _private(text: str) -> str:
    """Take the user's name out, where a path has it."""
    return text.replace(f"{Path.home()}/", "~/")
