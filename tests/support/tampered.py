"""Runs the real `claude`, and adds to or changes what it says, as another version or a plan would.

A prompt that has `@@` and then a JSON list makes each entry a line of output, a string as it is.
An entry `{"file": PATH}` stands for that file's text.
"""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path


def install(app):
    real = (app.bin / "claude").resolve()
    (app.bin / "claude").unlink()
    (app.bin / "claude").write_text(
        f'#!/bin/sh\nexec "{sys.executable}" "{__file__}" "{real}" "$@"\n'
    )
    (app.bin / "claude").chmod(0o755)


def saying(*lines):
    return f" %%end @@{json.dumps(lines)}"


def main():
    claude = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    extra = []

    def pass_input():
        for line in sys.stdin.buffer:
            content = json.loads(line).get("message", {}).get("content")
            if isinstance(content, str) and "@@" in content:
                extra.extend(json.loads(content.partition("@@")[2]))
            claude.stdin.write(line)
            claude.stdin.flush()
        claude.stdin.close()

    threading.Thread(target=pass_input, daemon=True).start()
    for line in claude.stdout:
        sys.stdout.buffer.write(line)
        while extra and b'"subtype":"init"' in line:
            added = extra.pop(0)
            if "file" in added and isinstance(added, dict):
                added = Path(added["file"]).read_text()
            sys.stdout.buffer.write(
                f"{added if isinstance(added, str) else json.dumps(added)}\n".encode()
            )
        sys.stdout.buffer.flush()
    claude.wait()
    sys.stdout.buffer.flush()
    os._exit(claude.returncode)  # The other thread may still be waiting for input.


if __name__ == "__main__":
    main()
