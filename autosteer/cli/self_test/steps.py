"""The steps of the main job. Each looks at the disk, git or the processes for its result."""

import json
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from autosteer.cli.self_test.scratch import AGENT, Scratch
from autosteer.client.client import Client
from autosteer.system.errors import Problem

BRANCH = "self-test"
WAIT_SECONDS = 20
BEFORE, AFTER = "empty\n", "full\n"


class MainJob:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._run = scratch.autosteer
        self._worktree = scratch.repository
        self._agent = ""

    def steps(self) -> dict[str, Callable[[], None]]:
        """The steps come in order, since each builds on those before it."""
        return {
            "Repository": self._make_repository,
            "Server": self._start_server,
            "Worktree": self._make_worktree,
            "Terminal": self._use_terminal,
            "File events": self._see_file_events,
            "Agent": self._take_turn,
            "Checkpoint and undo": self._undo,
            "Merge": self._merge,
            "Ending processes": self._end_processes,
            "Trash": self._trash,
            "Recovery from a crash": self._recover,
            "Stopping": self._stop,
        }

    def _make_repository(self) -> None:
        (self._scratch.repository / "src").mkdir()
        _cart(self._scratch.repository).write_text(BEFORE)
        self._scratch.git("init", "--initial-branch=main")
        self._scratch.git("add", ".")
        self._scratch.git("commit", "--message=Start")

    def _start_server(self) -> None:
        self._run("project", "add", ".")
        _require(self._run("status")["running"], "The server is not running.")

    def _make_worktree(self) -> None:
        self._worktree = Path(self._run("worktree", "new", BRANCH, "--wait")["path"])
        _require_cart(self._worktree, BEFORE)

    def _use_terminal(self) -> None:
        shell = self._run("session", "new", "--shell", "--worktree", BRANCH)["id"]
        self._run("session", "send", shell, "printf 'caf\\303\\251 %s\\n' open")
        _until(lambda: "café open" in self._screen(shell), "The shell's answer did not show.")
        self._run("session", "close", shell, "--yes")

    def _see_file_events(self) -> None:
        """The first edit may be counted as the watch begins, so the later ones are the proof."""
        notes = self._worktree / "src/notes.txt"
        with closing(self._client().open_socket("/ws/worktrees")) as stream:
            for lines in range(1, 6):
                notes.write_text("line\n" * lines)
                deadline, rows = time.monotonic() + WAIT_SECONDS, list[Any]()
                while not any((r["branch"], r["added"]) == (BRANCH, lines) for r in rows):
                    message = stream.receive(max(0, deadline - time.monotonic()))
                    if not message:
                        raise Problem(f"An edit was not noticed within {WAIT_SECONDS} s.")
                    rows = _worktrees_in(json.loads(message))
        notes.unlink()

    def _take_turn(self) -> None:
        self._start_agent()
        self._ask(f"echo {AFTER.strip()} > src/cart.txt")
        _require_cart(self._worktree, AFTER)
        changed = [change["path"] for change in self._run("worktree", "diff", BRANCH)]
        _require(changed == ["src/cart.txt"], f"The diff lists {changed}, not src/cart.txt.")

    def _undo(self) -> None:
        self._run("session", "undo", self._agent, "--yes")
        _require_cart(self._worktree, BEFORE)
        self._run("session", "redo", self._agent, "--yes")
        _require_cart(self._worktree, AFTER)

    def _merge(self) -> None:
        self._run("worktree", "merge", BRANCH, "--message", "Fill the cart", "--yes")
        _require_cart(self._scratch.repository, AFTER)
        merged = self._scratch.git("show", "main:src/cart.txt")
        _require(merged == AFTER.strip(), "The change is not in a commit of main.")

    def _end_processes(self) -> None:
        processes = self._leave_an_orphan()
        self._run("session", "close", self._agent, "--yes")
        _require_ended(processes, "closing the agent's session")

    def _trash(self) -> None:
        _cart(self._worktree).write_text("uncommitted\n")
        self._run("worktree", "remove", BRANCH, "--yes")
        _require(not self._worktree.exists(), "The removed worktree's folder is still there.")
        self._worktree = Path(self._run("worktree", "restore", BRANCH)["path"])
        _require_cart(self._worktree, "uncommitted\n")

    def _recover(self) -> None:
        self._start_agent()
        processes = self._leave_an_orphan()
        self._scratch.kill_server()
        try:
            sessions = [session["id"] for session in self._run("session", "list")]
        finally:
            _require_ended(processes, "the start after a crash")
        _require(self._agent in sessions, "The agent's session did not come back.")

    def _stop(self) -> None:
        self._run("stop")
        _require(not self._run("status")["running"], "The server still runs.")
        logged = any("Traceback" in line for line in self._scratch.logs())
        _require(not logged, "The server logged an unexpected error.")

    def _start_agent(self) -> None:
        self._agent = self._run("session", "new", "--agent", AGENT, "--worktree", BRANCH)["id"]
        self._await_agent()

    def _ask(self, command: str) -> None:
        self._run("session", "send", self._agent, command)
        self._await_agent()

    def _await_agent(self) -> None:
        self._run("session", "wait", self._agent, "--for", "idle", "--timeout", str(WAIT_SECONDS))

    def _leave_an_orphan(self) -> list[psutil.Process]:
        """Returns the agent, and a process of its that has no parent and ignores a hang-up."""
        file = self._scratch.folder / f"{self._agent}.pid"
        self._ask(f"(trap '' HUP; exec sleep 600) >/dev/null 2>&1 & echo $! > ~/{file.name}")
        pids = (self._run("session", "show", self._agent)["pid"], file.read_text())
        return [psutil.Process(int(pid)) for pid in pids]

    def _screen(self, session_id: str) -> str:
        return json.dumps(self._run("session", "read", session_id), ensure_ascii=False)

    def _client(self) -> Client:
        if client := Client.running(self._scratch.home):
            return client
        raise Problem("The server has stopped.")


def _worktrees_in(update: Any) -> list[Any]:
    changes = update.get("changes", [])
    changed = [c["row"] for c in changes if (c["op"], c["table"]) == ("put", "worktrees")]
    return [*update.get("tables", {}).get("worktrees", []), *changed]


def _cart(checkout: Path) -> Path:
    return checkout / "src/cart.txt"


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Problem(otherwise)


def _require_cart(checkout: Path, text: str) -> None:
    found = _cart(checkout).read_text()
    _require(found == text, f"{_cart(checkout)} holds {found!r}, not {text!r}.")


def _require_ended(processes: list[psutil.Process], cause: str) -> None:
    left = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                left.append(process.name())
                process.kill()
    _require(not left, f"Still running after {cause}: {', '.join(left)}.")


def _until(holds: Callable[[], bool], otherwise: str) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not holds():
        _require(time.monotonic() < deadline, otherwise)
        time.sleep(0.1)
