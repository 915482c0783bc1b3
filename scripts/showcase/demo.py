"""Opens AutoSteer on the scratch shop. Arguments go to `autosteer`."""

import os
import subprocess
import sys
from contextlib import suppress

from scripts.showcase.shop import shop

DESKTOP = (
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "WSL_DISTRO_NAME",
    "WSL_INTEROP",
)

print("Starting some agents in a scratch repository…", file=sys.stderr)
with suppress(KeyboardInterrupt), shop() as app:
    print(
        "The model is scripted: it echoes a prompt, or follows the directives in it, such as\n"
        '  %%tool Bash {"command": "touch new.txt"} %%slow 50 0.1\n'
        "tests/support/scripted_api.py lists them. Everything is deleted at the end.",
        file=sys.stderr,
    )
    env = app.env | {name: os.environ[name] for name in DESKTOP if name in os.environ}
    env.setdefault("XAUTHORITY", os.path.expanduser("~/.Xauthority"))  # noqa: PTH111
    shown = subprocess.Popen(
        [*app.command, *sys.argv[1:]], cwd=app.repo, env=env, stdout=subprocess.PIPE, text=True
    )
    link = shown.stdout.readline()
    if link:  # There is no window whose closing would end the demo.
        print(f"{link}Ctrl+C ends the demo.", flush=True)
        app.client.address.wait_until_gone()
    sys.exit(shown.wait())
