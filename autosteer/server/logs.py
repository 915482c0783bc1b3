"""The server's log: a rotating file, and events for clients that follow it."""

import logging
from collections import deque
from dataclasses import dataclass
from logging.handlers import RotatingFileHandler

from autosteer.events.bus import Bus
from autosteer.system.model import Model, new_id
from autosteer.system.paths import Home

FILE_BYTES = 5 << 20
OLD_FILES = 3
RECENT_LINES = 200


class LogLine(Model):
    id: str
    text: str


@dataclass(frozen=True)
class Logged:
    line: LogLine


class Logs(logging.Handler):
    """The file leaves out debugging lines; `autosteer --debug` shows them."""

    def __init__(self, home: Home, bus: Bus) -> None:
        super().__init__()
        self._bus = bus
        self.recent: deque[LogLine] = deque(maxlen=RECENT_LINES)
        file = RotatingFileHandler(
            home.logs / "server.log",
            maxBytes=FILE_BYTES,
            backupCount=OLD_FILES,
            encoding="utf-8",
            errors="backslashreplace",
        )
        file.setLevel(logging.INFO)
        logging.raiseExceptions = False  # A full disk must not fill stderr too.
        logging.basicConfig(
            format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[file, self]
        )
        logging.getLogger("autosteer").setLevel(logging.DEBUG)

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record).encode(errors="backslashreplace").decode()
        line = LogLine(id=new_id(), text=text)
        if record.levelno >= logging.INFO:
            self.recent.append(line)
        self._bus.publish(Logged(line))
