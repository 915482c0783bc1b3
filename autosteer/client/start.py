"""Starting the server, detached from whoever needed it."""

import json
import os
import subprocess
import threading

from autosteer.client.locks import Address, find_server
from autosteer.system import bundle
from autosteer.system.environment import without_session_marks
from autosteer.system.errors import Problem
from autosteer.system.paths import Home, own_command


def start_server(home: Home) -> Address:
    """The server closes its output when it is ready, after writing the problem if it has one."""
    home.create()
    crash_log = home.logs / "crash.log"
    with crash_log.open("ab") as crashes:
        process = subprocess.Popen(
            [*_newest_program(), "serve", "--on-demand"],
            cwd="/",
            env=without_session_marks(os.environ) | {"AUTOSTEER_HOME": str(home.root)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=crashes,
            start_new_session=True,
        )
    assert process.stdout
    with process.stdout:
        report = process.stdout.read()
    threading.Thread(target=process.wait, daemon=True).start()
    if address := find_server(home):
        return address
    if report:
        raise Problem(**json.loads(report))
    raise Problem("The server did not start.", f"The cause is in {crash_log}.")


def _newest_program() -> list[str]:
    """A window that was open during an upgrade must not bring the old server back."""
    file = bundle.installed_file
    return [str(file)] if file and os.access(file, os.X_OK) else own_command()
