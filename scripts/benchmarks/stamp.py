"""Stands between `claude` and the server, and puts the time into each streamed piece of text."""

import sys
import time

for line in sys.stdin.buffer:
    stamped = b'"text_delta","text":"at%.4f ' % time.time()
    sys.stdout.buffer.write(line.replace(b'"text_delta","text":"chunk', stamped))
    sys.stdout.buffer.flush()
