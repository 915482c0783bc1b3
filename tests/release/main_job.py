"""The main job through the command line, for any way of installing AutoSteer."""

import re
import urllib.request

from tests.e2e.screen import tool
from tests.support.waiting import until


def do_main_job(app):
    prompt = "The password is walrus." + tool("Bash", command="echo total > cart.txt")
    session = app.json("run", prompt, "--branch", "fix/cart", "--wait")
    assert session["request"]["text"] == "echo total > cart.txt"
    app.cli("session", "allow", session["id"])
    assert app.json("session", "wait", session["id"])["state"] == "idle"
    assert [change["path"] for change in app.json("worktree", "diff", "fix/cart")] == ["cart.txt"]

    shell = app.json("session", "new", "--shell", "--worktree", "fix/cart")["id"]
    app.cli("session", "send", shell, "echo $(cat cart.txt)=42")
    until(lambda: "total=42" in app.call("session.read", id=shell))

    app.cli("stop")
    app.cli("session", "send", session["id"], "What was it?")
    assert app.json("session", "wait", session["id"])["state"] == "idle"
    assert "walrus" in app.last_request()

    page = urllib.request.urlopen(app.client.url).read().decode()
    script = re.search(r'src="(/assets/[^"]+)"', page)[1]
    assert b"AutoSteer" in urllib.request.urlopen(app.client.url + script).read()
