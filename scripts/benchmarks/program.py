"""What runs in every measured terminal. It echoes keys, and `F` makes it print 50 MB."""

import os
import sys
import tty

FLOOD_KEY = b"F"
FLOOD_BYTES = 50_000_000
READY, FLOOD_END = b"PROGRAMREADY", b"FLOODEND"


def main() -> None:
    words = ("the quick brown fox jumps over the lazy dog " * 3)[:93]
    block = "".join(f"\x1b[3{n % 6 + 1}m{n:06}\x1b[0m {words}\r\n" for n in range(100)).encode()
    tty.setraw(0)
    os.write(1, READY + b"\r\n")
    floods = 0
    while keys := os.read(0, 4096):
        if keys != FLOOD_KEY:
            os.write(1, b"\r" + keys)
            continue
        for _ in range(FLOOD_BYTES // len(block)):
            sys.stdout.buffer.write(block)
        floods += 1
        sys.stdout.buffer.write(b"%s%d\r\n" % (FLOOD_END, floods))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
