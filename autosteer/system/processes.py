"""Find and end every process of a run, also after the server that started it has died.

No single handle finds them all, so three are combined: a marker in the environment, the POSIX
session and parent links. An orphan that left its session is lost if it cleared its environment, or
if macOS hides that, as it does for its own programs.
"""

import os
import signal
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from autosteer.system.environment import RUN_MARKER

# On macOS, psutil 7.2 raises SystemError for the arguments or environment of a process that is
# exiting. A long name is read from the arguments.
UNREADABLE = (psutil.Error, OSError, SystemError)

_SHELLS = frozenset({"sh", "ash", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish", "nu"})
_HANGS_UP = "shell-"
_KILL_ROUNDS = 20
_KILL_WAIT_SECONDS = 0.1


@dataclass(frozen=True)
class RunHandle:
    """What is stored to find a run again. The start time guards against a reused pid."""

    marker: str
    pid: int | None = None
    created: float | None = None

    @property
    def hangs_up(self) -> bool:
        return self.marker.startswith(_HANGS_UP)

    @classmethod
    def of(cls, marker: str, pid: int | None) -> "RunHandle":
        if pid is not None:
            with suppress(psutil.Error):
                return cls(marker, pid, psutil.Process(pid).create_time())
        return cls(marker, pid)


def new_marker(hangs_up: bool) -> str:
    """The marker says how its run ends, so that a later server knows too."""
    return (_HANGS_UP if hangs_up else "") + uuid.uuid4().hex


def end_runs(handles: Iterable[RunHandle], grace: float = 2.0) -> None:
    """Ask the runs' processes to leave, and kill those that are left after `grace` seconds."""
    runs = list(handles)
    _hang_up([run for run in runs if run.hangs_up], grace)
    _end_trees([run for run in runs if not run.hangs_up], grace)


def _hang_up(runs: list[RunHandle], grace: float) -> None:
    """As when a terminal closes, only the shell is told. It and the kernel tell its jobs."""
    shells = set()
    for run in runs:
        with suppress(psutil.Error):
            if run.pid and (shell := psutil.Process(run.pid)).create_time() == run.created:
                shells.add(shell)
                shell.send_signal(signal.SIGHUP)
                shell.resume()
    _kill(_survivors(shells, grace))


def _end_trees(runs: list[RunHandle], grace: float) -> None:
    members = _members(runs, set()) if runs else set()
    if not members:
        return
    for process in members:
        with suppress(psutil.Error):
            # An interactive shell ignores SIGTERM, and saves its history on SIGHUP.
            process.send_signal(signal.SIGHUP if _is_interactive_shell(process) else signal.SIGTERM)
            process.resume()
    members = _survivors(members, grace)
    for _ in range(_KILL_ROUNDS):  # A process may fork between the scan and the signal.
        members = _members(runs, members)
        if not members:
            return
        members = _kill(members)


def _kill(processes: set[psutil.Process]) -> set[psutil.Process]:
    """Returns those that have not gone yet."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    return _survivors(processes, _KILL_WAIT_SECONDS)


def has_strays(run: RunHandle) -> bool:
    try:
        leader = psutil.Process(run.pid)
        return bool(_members([run], set()) - {leader, *leader.children(recursive=True)})
    except psutil.Error:
        return False


def has_background(run: RunHandle) -> bool:
    """Whether a command that an agent ran is still there.

    An agent gives each command a POSIX session of its own. Its launcher and its MCP servers stay in
    the agent's, and come back with its next process.
    """
    try:
        leader = psutil.Process(run.pid)
        family = [leader, *leader.children(recursive=True)]
        own = {process for process in family if os.getsid(process.pid) == run.pid}
    except UNREADABLE:  # One is ending just now.
        return True
    return bool(_members([run], set()) - own)


def _members(runs: list[RunHandle], known: set[psutil.Process]) -> set[psutil.Process]:
    markers = {run.marker for run in runs}
    leaders = {(run.pid, run.created) for run in runs}
    own_session, leaderless = os.getsid(0), _leaderless_sessions(runs)
    children: dict[int, list[psutil.Process]] = defaultdict(list)
    sessions: dict[int, list[psutil.Process]] = defaultdict(list)
    session_of: dict[int, int] = {}
    pending = []
    for pid in psutil.pids():
        with suppress(*UNREADABLE):
            process = psutil.Process(pid)
            with process.oneshot():
                parent, created, status = process.ppid(), process.create_time(), process.status()
            session, env = os.getsid(pid), _environment(process)
            marker = env.get(RUN_MARKER)
            if session == own_session or status == psutil.STATUS_ZOMBIE:
                continue
            left_behind = not env and session in leaderless
            if marker in markers or (pid, created) in leaders or process in known or left_behind:
                pending.append(process)
            elif marker is not None:
                continue
            session_of[pid] = session
            children[parent].append(process)
            sessions[session].append(process)
    members = set()
    while pending:
        process = pending.pop()
        members.add(process)
        pending += children.pop(process.pid, []) + sessions.pop(session_of[process.pid], [])
    return members


def _leaderless_sessions(runs: list[RunHandle]) -> set[int]:
    """Find the leaderless sessions of the runs since the machine started.

    No process gets the number of a session in use.
    """
    booted = psutil.boot_time()
    return {
        run.pid
        for run in runs
        if run.pid and (run.created or 0) > booted and _has_exited(run.pid, run.created)
    }


def _has_exited(pid: int, created: float | None) -> bool:
    """False too when its number has gone to another process."""
    try:
        process = psutil.Process(pid)
        return process.create_time() == created and not _is_alive(process)
    except psutil.Error:
        return not psutil.pid_exists(pid)


def _environment(process: psutil.Process) -> dict[str, str]:
    try:
        return process.environ()
    except UNREADABLE:
        return {}


def _is_interactive_shell(process: psutil.Process) -> bool:
    try:
        return process.name() in _SHELLS and all(arg[:1] == "-" for arg in process.cmdline()[1:])
    except UNREADABLE:
        return False


def _survivors(processes: set[psutil.Process], timeout: float) -> set[psutil.Process]:
    """Poll, since waiting would reap children whose exit status their session still wants."""
    deadline, pause = time.monotonic() + timeout, 0.001
    while (processes := set(filter(_is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(2 * pause, 0.02)
    return processes


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
