"""Stands between an agent and the server, and puts the time into each streamed piece of text."""

import sys
import time

for line in sys.stdin.buffer:
    sys.stdout.buffer.write(line.replace(b'":"chunk', b'":"at%.6f ' % time.time()))
    sys.stdout.buffer.flush()
