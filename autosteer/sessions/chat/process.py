"""An agent on pipes: JSON lines both ways, and the calls that await an answer."""

import logging
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from io import BufferedReader
from itertools import groupby
from typing import Any, TypeVar

from pydantic_core import to_json

from autosteer.agents.chat import Call, ChatProtocol, Heard, Json, Reply
from autosteer.events.mailbox import Mailbox, fulfil
from autosteer.events.scheduler import Scheduler
from autosteer.sessions.chat.pacing import Pacer
from autosteer.sessions.runs import Launch
from autosteer.system.errors import Problem
from autosteer.traces.writer import Direction, TraceWriter

log = logging.getLogger(__name__)

Result = TypeVar("Result")

ANSWER_WAIT_SECONDS = 60
_READ_BYTES = 1 << 16
_STDERR_KEPT = 2_000
_EXIT_WAIT_SECONDS = 2


class ChatProcess:
    def __init__(
        self,
        launch: Launch,
        protocol: ChatProtocol,
        scheduler: Scheduler,
        trace: TraceWriter | None = None,
    ) -> None:
        self.protocol = protocol
        self.trace = trace
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        self._process = subprocess.Popen(
            launch.argv,
            cwd=launch.cwd,
            env=launch.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            bufsize=_READ_BYTES,
            start_new_session=True,
        )
        assert self._process.stdin
        assert isinstance(self._process.stdout, BufferedReader)
        self.pid = self._process.pid
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        self._pacer = Pacer(scheduler.now)
        self._writes = Mailbox(scheduler)
        self._asked: dict[str, tuple[Call[Any], Future[Any]]] = {}
        self._over = False
        self._reading = False

    def listen(
        self,
        on_line: Callable[[object], None],
        on_exit: Callable[[str], None],
        on_pieces: Callable[[Sequence[object]], None] | None = None,
        is_watched: Callable[[], bool] = lambda: False,
    ) -> None:
        """All run on the reading thread. `on_exit` gets the cause, as far as it is known.

        Pieces of streamed text that arrive together go to `on_pieces`, if there is one.
        """
        self._reading = True
        take = partial(self._take, on_line, on_pieces)
        threading.Thread(
            target=self._read, args=(take, on_exit, is_watched), name="chat", daemon=True
        ).start()

    def write(self, message: Json) -> None:
        self._writes.post(partial(self._write, message))

    def ask(self, call: Call[Result]) -> Future[Result]:
        """The future fails with a Problem if the agent refuses, or exits first."""
        answer = Future[Result]()
        self._asked[call.id] = (call, answer)
        self.write(call.line)
        if self._over:
            self._give_up()
        return answer

    def tell(self, call: Call[object] | None) -> None:
        if call:
            self.answer_to(call)

    def answer_to(self, call: Call[Result]) -> Result:
        try:
            return self.ask(call).result(ANSWER_WAIT_SECONDS)
        except TimeoutError:
            cause = f"{self.protocol.name} did not answer `{call.name}`."
            raise Problem(cause, "Try again.") from None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._writes.post(self._close_input)
        if self.trace:
            self.trace.close()
        if not self._reading:
            self._stdout.close()
            self._stderr.close()

    def _write(self, message: Json) -> None:
        self._trace("to-claude", message)
        with suppress(OSError, ValueError):  # It has exited, which the reader reports.
            self._stdin.write(to_json(message) + b"\n")
            self._stdin.flush()
        self._pacer.hurry()

    def _close_input(self) -> None:
        with suppress(OSError):
            self._stdin.close()

    def _read(
        self,
        take: Callable[[list[bytes]], bool],
        on_exit: Callable[[str], None],
        is_watched: Callable[[], bool],
    ) -> None:
        with self._stdout, self._stderr:
            try:
                for lines, size in _blocks(self._stdout):
                    is_streaming = take(lines)
                    self._pacer.wait(self._pacer.pause_after(size, is_streaming, is_watched()))
            finally:
                self._over = True
                on_exit(self._cause())
                self._give_up()

    def _take(
        self,
        on_line: Callable[[object], None],
        on_pieces: Callable[[Sequence[object]], None] | None,
        lines: list[bytes],
    ) -> bool:
        """Return whether what follows them can wait, since it is likely to be more text."""
        can_wait = False
        all_heard = (self.protocol.hear(line) for line in lines if line and not line.isspace())
        for are_pieces, group in groupby(all_heard, lambda heard: heard.piece is not None):
            if are_pieces and on_pieces:
                pieces = list(group)
                self._trace_pieces(pieces)
                on_pieces([heard.message for heard in pieces])
                can_wait = not pieces[-1].is_urgent
            else:
                can_wait = False
                for heard in group:
                    self._heard(heard, on_line)
        return can_wait

    def _heard(self, heard: Heard, on_line: Callable[[object], None]) -> None:
        self._trace("from-claude", heard.raw)
        if heard.level != "strict":
            flag = {"type": "validation", "subtype": heard.level, "faults": heard.faults}
            self._trace("from-claude", flag)
            faults = "; ".join(heard.faults)
            log.warning("Read a %.50s line as %s: %s", heard.kind, heard.level, faults)
        on_line(heard.message)
        if heard.reply:
            self._answered(heard.reply)

    def _trace(self, direction: Direction, raw: object) -> None:
        if self.trace:
            self.trace.write(direction, raw, self.protocol.redacted(raw))

    def _trace_pieces(self, pieces: list[Heard]) -> None:
        if self.trace:
            raws = [heard.raw for heard in pieces]
            texts = self.protocol.secrets.if_plain(raws, "".join(h.piece or "" for h in pieces))
            redacted = texts or map(self.protocol.redacted, raws)
            self.trace.write_all("from-claude", zip(raws, redacted, strict=True))

    def _answered(self, reply: Reply) -> None:
        if asked := self._asked.pop(reply.call_id, None):
            call, answer = asked
            if reply.error is None:
                fulfil(answer, partial(call.parse, reply.result))
            else:
                answer.set_exception(Problem(f"{self.protocol.name} refused: {reply.error}"))

    def _give_up(self) -> None:
        for id in list(self._asked):
            if asked := self._asked.pop(id, None):
                cause = f"{self.protocol.name} has exited."
                asked[1].set_exception(Problem(cause, "Try again.", "exited"))

    def _cause(self) -> str:
        try:
            code = self._process.wait(_EXIT_WAIT_SECONDS)
            how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        except subprocess.TimeoutExpired:
            how = "closed its output"
        self._stderr.seek(max(0, self._stderr.seek(0, 2) - _STDERR_KEPT))
        said = self.protocol.secrets.hidden_in(self._stderr.read().decode(errors="replace"))
        return f"{self.protocol.name} {how}. {said}".strip()


def _blocks(pipe: BufferedReader) -> Iterator[tuple[list[bytes], int]]:
    """Yield the whole lines that have arrived, with the size of the read that they came in."""
    while block := pipe.read1(_READ_BYTES):
        *lines, begun = block.split(b"\n")
        yield lines, len(block)
        if begun:
            yield [line := begun + pipe.readline()], max(len(line), len(block))
