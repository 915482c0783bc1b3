"""An agent that prints whatever is written to ~/PID.pipe. It notes its arguments in ~/PID.json
and its keys in ~/PID.keys, and with `--fail` exits with status 1."""

import json
import os
import select
import sys
import tty
from pathlib import Path

if "--fail" in sys.argv:
    sys.exit("Nothing to resume")
stem = Path.home() / str(os.getpid())
tty.setraw(0)
stem.with_suffix(".json").write_text(json.dumps(sys.argv[1:]))
keys = stem.with_suffix(".keys").open("wb", buffering=0)
os.mkfifo(stem.with_suffix(".pipe"))
pipe = os.open(stem.with_suffix(".pipe"), os.O_RDWR)
os.write(1, b"\x1b[?2004h")
while True:
    for source in select.select([0, pipe], [], [])[0]:
        data = os.read(source, 1 << 16)
        if not data:
            sys.exit()
        os.write(1 if source == pipe else keys.fileno(), data)
