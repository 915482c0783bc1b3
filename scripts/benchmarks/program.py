"""What runs in every measured terminal. It echoes keys; `F` prints 50 MB, and `H` 5,000 lines.

With an argument, it starts with those 5,000 lines.
"""

import os
import sys
import tty

FLOOD_KEY, HISTORY_KEY = b"F", b"H"
FLOOD_BYTES = 50_000_000
READY, FLOOD_END = b"PROGRAMREADY", b"FLOODEND"


def main() -> None:
    words = ("the quick brown fox jumps over the lazy dog " * 3)[:93]
    block = "".join(f"\x1b[3{n % 6 + 1}m{n:06}\x1b[0m {words}\r\n" for n in range(100)).encode()
    blocks = {FLOOD_KEY: FLOOD_BYTES // len(block), HISTORY_KEY: 50}
    tty.setraw(0)
    os.write(1, READY + b"\r\n")
    floods = 0
    keys = HISTORY_KEY if sys.argv[1:] else os.read(0, 4096)
    while keys:
        if keys in blocks:
            for _ in range(blocks[keys]):
                sys.stdout.buffer.write(block)
            floods += 1
            sys.stdout.buffer.write(b"%s%d\r\n" % (FLOOD_END, floods))
            sys.stdout.buffer.flush()
        else:
            os.write(1, b"\r" + keys)
        keys = os.read(0, 4096)


if __name__ == "__main__":
    main()
