"""Running a command that the user wrote. It may hang, flood or leave a daemon behind."""

import codecs
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from autosteer.system.cancelling import OnCancel
from autosteer.system.errors import Problem
from autosteer.system.output import plain_output
from autosteer.system.processes import RunHandle, end_runs
from autosteer.system.tether import tether

OUTPUT_KEPT = 64_000
LINES_IN_MESSAGE = 12
READ_BYTES = 65_536
# A flood is read slowly, so that it costs the server next to nothing.
FLOOD_AFTER_BYTES = 4_000_000
FLOOD_PAUSE_SECONDS = 0.01
# What the command left in the background may keep its pipe open for ever.
LAST_OUTPUT_SECONDS = 0.2

Write = Callable[[str], object]


@dataclass(frozen=True)
class HookResult:
    status: int
    output: str
    """The end of what it printed, as plain text."""
    failure: str | None
    """How it failed, as in `exited with status 2`."""

    def check(self, name: str, hint: str = "", code: str = "hook") -> None:
        """Raise if it failed. `name` starts the sentence, as in `The set-up command`."""
        if self.failure:
            tail = "\n".join(self.output.strip().splitlines()[-LINES_IN_MESSAGE:])[-2000:]
            raise Problem(f"{name} {self.failure}" + (f":\n{tail}" if tail else "."), hint, code)


def run_hook(
    command: str,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    *,
    wrapper: Sequence[str] = (),
    write: Write | None = None,
    write_errors: Write | None = None,
    on_cancel: OnCancel | None = None,
) -> HookResult:
    """Run `command` in the system shell, with no input. Values reach it only through `env`.

    `wrapper` is a program, with its arguments, that runs the shell.
    `write` gets the output as it comes. With `write_errors`, stderr goes there instead.
    When it is stopped, all that it started goes too; when it exits, they may stay.
    """
    with tether() as (prefix, stdin):
        process = subprocess.Popen(
            [*prefix, *wrapper, "/bin/sh", "-c", command],
            cwd=cwd,
            env={**env, "PWD": str(cwd)},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if write_errors else subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        handle = RunHandle.of(uuid.uuid4().hex, process.pid)
        readers = [
            _Reader(pipe, to)
            for pipe, to in ((process.stdout, write), (process.stderr, write_errors))
            if pipe
        ]
        over = threading.Event()

        def wait() -> None:
            process.wait()
            over.set()

        threading.Thread(target=wait, name="hook", daemon=True).start()
        if on_cancel:
            on_cancel(over.set)
        in_time = over.wait(timeout)
        failure = None
        if process.returncode is None:
            failure = "was cancelled" if in_time else f"did not finish in {timeout:g} seconds"
            end_runs([handle], grace=1)
        status = process.wait()
    if status and not failure:
        failure = f"exited with status {status}" if status > 0 else f"got signal {-status}"
    outputs = [reader.finish() for reader in readers]
    return HookResult(status, outputs[0], failure)


class _Reader:
    """Reads a pipe to its end, so that whoever still writes to it never gets SIGPIPE."""

    def __init__(self, pipe: IO[bytes], write: Write | None) -> None:
        self._write = write
        self._tail = ""
        self._thread = threading.Thread(target=self._read, args=(pipe,), name="hook", daemon=True)
        self._thread.start()

    def finish(self) -> str:
        self._thread.join(LAST_OUTPUT_SECONDS)
        self._write = None
        return plain_output(self._tail)

    def _read(self, pipe: IO[bytes]) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        total = 0
        with pipe:
            while block := pipe.read(READ_BYTES):
                text = decoder.decode(block)
                self._tail = (self._tail + text)[-OUTPUT_KEPT:]
                if write := self._write:
                    write(text)
                total += len(block)
                if total > FLOOD_AFTER_BYTES:
                    time.sleep(FLOOD_PAUSE_SECONDS)
