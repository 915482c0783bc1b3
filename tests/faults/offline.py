"""A day's work in the real window. `test_offline.py` runs it and watches its connections."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.e2e.screen import tool
from tests.support.app import App
from tests.support.desktop import Window, virtual_desktop

REPLY = " %%text ![image](http://example.invalid/a.png) <img src=http://example.invalid/b.png>"

if __name__ == "__main__":
    # The screen's number is free only in this namespace, so its socket must be too.
    Path("/tmp/.X11-unix").mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "x", "/tmp/.X11-unix"], check=True)
    with closing(App(Path(sys.argv[1]))) as app, virtual_desktop() as desktop:
        window = Window(desktop, app)
        session = window.start_task("Add" + tool("Bash", command="echo 1 > cart.txt") + REPLY)
        window.wait_for_title("(1)")
        app.cli("session", "allow", session["id"])
        app.wait(session["id"], "idle")
        ids = [session["worktree_id"]]
        app.call("session.shell", worktree_id=ids[0])
        app.call("usage.report")
        app.cli("doctor")
        assert app.call("worktree.merge", worktree_ids=ids, confirmed=True)[0]["merged"]
        app.call("worktree.remove", worktree_ids=ids, confirmed=True)
        window.close()
        print(app.client.port, app.api.server_port)
