"""A `claude` on pipes: JSON lines both ways, and the control requests that await an answer."""

import logging
import subprocess
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic_core import to_json

from autosteer.agents.claude.protocol import ControlResponse
from autosteer.agents.claude.secrets import Secrets
from autosteer.agents.claude.validation import Reading, decode, validate
from autosteer.events.mailbox import Mailbox
from autosteer.events.scheduler import Scheduler
from autosteer.sessions.runs import Launch
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.traces.writer import Direction, TraceWriter

log = logging.getLogger(__name__)

Json = dict[str, Any]

ANSWER_WAIT_SECONDS = 60
_STDERR_KEPT = 2_000
_EXIT_WAIT_SECONDS = 2


class ChatProcess:
    def __init__(
        self, launch: Launch, scheduler: Scheduler, trace: TraceWriter | None = None
    ) -> None:
        self._secrets = Secrets(launch.env)
        self.trace = trace
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        self._process = subprocess.Popen(
            launch.argv,
            cwd=launch.cwd,
            env=launch.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            bufsize=1 << 16,
            start_new_session=True,
        )
        assert self._process.stdin
        assert self._process.stdout
        self.pid = self._process.pid
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        self._writes = Mailbox(scheduler)
        self._asked: dict[str, Future[Json]] = {}
        self._over = False
        self._reading = False

    def listen(self, on_line: Callable[[Reading], None], on_exit: Callable[[str], None]) -> None:
        """Both run on the reading thread. `on_exit` gets the cause, as far as it is known."""
        self._reading = True
        threading.Thread(
            target=self._read, args=(on_line, on_exit), name="chat", daemon=True
        ).start()

    def write(self, message: Json) -> None:
        self._writes.post(partial(self._write, message))

    def ask(self, subtype: str, **fields: object) -> Future[Json]:
        """The future fails with a Problem if Claude Code refuses, or exits first."""
        id, answer = new_id(), Future[Json]()
        self._asked[id] = answer
        request = {"subtype": subtype, **fields}
        self.write({"type": "control_request", "request_id": id, "request": request})
        if self._over:
            self._give_up()
        return answer

    def answer_to(self, subtype: str, **fields: object) -> Json:
        try:
            return self.ask(subtype, **fields).result(ANSWER_WAIT_SECONDS)
        except TimeoutError:
            raise Problem(f"Claude Code did not answer `{subtype}`.", "Try again.") from None

    def reply(self, request_id: str, response: Json | None = None, error: str = "") -> None:
        body: Json = {"subtype": "error", "error": error} if error else {"subtype": "success"}
        body |= {"request_id": request_id} | ({} if error else {"response": response})
        self.write({"type": "control_response", "response": body})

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

    def _close_input(self) -> None:
        with suppress(OSError):
            self._stdin.close()

    def _read(self, on_line: Callable[[Reading], None], on_exit: Callable[[str], None]) -> None:
        with self._stdout, self._stderr:
            try:
                for line in self._stdout:
                    if not line.isspace():
                        self._heard(line, on_line)
            finally:
                self._over = True
                on_exit(self._cause())
                self._give_up()

    def _heard(self, line: bytes, on_line: Callable[[Reading], None]) -> None:
        raw = self._secrets.without_mcp_config(decode(line))
        reading = validate(raw)
        self._trace("from-claude", raw)
        if reading.level != "strict":
            flag = {"type": "validation", "subtype": reading.level, "faults": reading.faults}
            self._trace("from-claude", flag)
            kind = raw.get("subtype") or raw.get("type") if isinstance(raw, dict) else "broken"
            log.warning(
                "Read a %.50s line as %s: %s", kind, reading.level, "; ".join(reading.faults)
            )
        on_line(reading)
        if isinstance(reading.message, ControlResponse):
            self._answered(reading.message)

    def _trace(self, direction: Direction, raw: object) -> None:
        if self.trace:
            self.trace.write(direction, raw, self._secrets.redacted(raw))

    def _answered(self, line: ControlResponse) -> None:
        reply = line.response
        if answer := self._asked.pop(reply.request_id, None):
            if reply.error is None:
                answer.set_result(reply.response or {})
            else:
                answer.set_exception(Problem(f"Claude Code refused: {reply.error}"))

    def _give_up(self) -> None:
        for id in list(self._asked):
            if answer := self._asked.pop(id, None):
                answer.set_exception(Problem("Claude Code has exited.", "Try again.", "exited"))

    def _cause(self) -> str:
        try:
            code = self._process.wait(_EXIT_WAIT_SECONDS)
            how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        except subprocess.TimeoutExpired:
            how = "closed its output"
        self._stderr.seek(max(0, self._stderr.seek(0, 2) - _STDERR_KEPT))
        said = self._secrets.hidden_in(self._stderr.read().decode(errors="replace"))
        return f"Claude Code {how}. {said}".strip()
