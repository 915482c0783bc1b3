"""What runs in every measured terminal. It echoes keys, and obeys the pipe ~/PID.orders.

An order is a line of JSON: `[text, blocks]` prints that many blocks of 100 coloured lines, then the
text, which then goes to ~/PID.done. Ctrl+C or another order cuts the blocks short.
"""

import json
import os
import select
import signal
import sys
import termios
import tty
from pathlib import Path

PIPE = Path.home() / f"{os.getpid()}.orders"
READY, INTERRUPTED = "PROGRAMREADY", "INTERRUPTED"
_WORDS = ("the quick brown fox jumps over the lazy dog " * 3)[:93]
BLOCK = "".join(f"\x1b[3{n % 6 + 1}m{n:06}\x1b[0m {_WORDS}\r\n" for n in range(100)).encode()


def obey(orders) -> None:
    text, blocks = json.loads(orders.readline())
    try:
        for _ in range(blocks):
            sys.stdout.buffer.write(BLOCK)
            if select.select([orders], [], [], 0)[0]:
                break
    except KeyboardInterrupt:
        text = f"\x18\r\n{INTERRUPTED} {text}"
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
    PIPE.with_suffix(".done").write_text(text)


def main() -> None:
    tty.setraw(0)
    modes = termios.tcgetattr(0)
    modes[tty.LFLAG] |= termios.ISIG
    termios.tcsetattr(0, termios.TCSANOW, modes)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.mkfifo(PIPE)
    with PIPE.open("r+b", buffering=0) as orders:
        while True:
            if orders in select.select([0, orders], [], [])[0]:
                obey(orders)
            elif keys := os.read(0, 4096):
                os.write(1, b"\r" + keys)
            else:
                return


if __name__ == "__main__":
    main()
