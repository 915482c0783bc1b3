"""What a wait tells a script through its exit code."""

import json


def test_a_wait_fails_when_the_turn_did_unless_that_is_what_it_waits_for(app):
    ran = app.cli("run", "%%error 400", "--wait", "--json", code=1)
    session = json.loads(ran.stdout)
    assert (session["state"], "mock error 400" in ran.stderr) == ("error", True)

    waited = app.cli("session", "wait", session["id"], code=1)
    assert (waited.stdout + waited.stderr).count("mock error 400") == 1
    assert "mock error 400" in app.cli("session", "wait", session["id"], "--for", "error").stdout
    app.cli("session", "wait", session["id"], "--for", "idle", "--timeout", "30", code=1)

    app.cli("session", "send", session["id"], "once more")
    assert app.json("session", "wait", session["id"])["state"] == "idle"
