"""The real pywebview window, on a virtual screen."""

import sys
from pathlib import Path

import pytest

from autosteer.window.cocoa import MENUS
from tests.e2e.screen import tool
from tests.support.app import ROOT
from tests.support.desktop import Window, virtual_desktop
from tests.support.stand_ins import StandIn
from tests.support.waiting import until


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Xvfb.")
def test_from_launch_to_a_finished_turn_and_back(app):
    editor = StandIn(app.bin, "code")
    with virtual_desktop() as desktop:
        # The window is open by the time that a new server refuses the folder.
        refused = app.cli(app.bin, env=desktop.env, code=1).stderr
        assert "not a git repository" in refused.lower() and "Traceback" not in refused
        app.stop()

        window = Window(desktop, app, "--debug")
        session = window.start_task("Add a total" + tool("Bash", command="echo 1 > cart.txt"))
        window.wait_for_title(f"(1) {session['branch']}")

        # The window starts a lost server again, and the page follows.
        app.kill()
        until(lambda: desktop.title().startswith(session["branch"]))
        window.write("Again" + tool("Bash", command="echo 2 > cart.txt"))
        desktop.press("Return")
        window.wait_for_title("(1)")

        window.run("Open in editor")
        opened = editor.next_call()
        assert opened["args"] == [session["path"]]
        assert not [name for name in opened["env"] if name.startswith(("WEBKIT", "AUTOSTEER"))]

        desktop.xdotool("getactivewindow", "windowsize", 1000, 700)
        until(lambda: desktop.size() == (1000, 700))
        desktop.press("alt+F4")  # An agent is waiting, so it asks; the default leaves it running.
        until(lambda: desktop.press("Return") or window.process.poll() == 0)
        assert app.call("session.show", id=session["id"])["state"] == "waiting"
        assert "task.start took" in window.output()

        window = Window(desktop, app)
        assert desktop.size() == (1000, 700)
        window.wait_for_title(f"(1) {session['branch']}")
        app.cli("session", "allow", session["id"])
        assert app.wait(session["id"])["state"] == "idle"
        assert Path(session["path"], "cart.txt").read_text() == "2\n"
        until(lambda: desktop.title().startswith(session["branch"]))
        window.write("A draft")
        desktop.type("!")  # Too late to be saved in the ordinary way.
        window.close()
        assert "A draft!" in window.drafts()


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Xvfb.")
def test_the_click_after_a_right_click_counts(app):
    app.project()
    with virtual_desktop() as desktop:
        window = Window(desktop, app)
        window.write("Ready")

        def at(x, *action):
            desktop.xdotool("getactivewindow", "mousemove", "--window", "%1", x, 400, *action)

        at(150, "click", 3)
        at(291, "mousedown", 1)  # The sidebar's edge
        at(350, "mouseup", 1)
        until(lambda: "sidebarWidth" in window.drafts())


def test_without_a_window_the_link_is_printed(app):
    browser = StandIn(app.bin, "xdg-open")
    done = app.cli()
    assert "no display" in done.stderr
    assert done.stdout.startswith(f"{app.client.url}/?project=")
    assert "There is no folder" in app.cli("./nowhere", code=1).stderr
    assert "not a git repository" in app.cli(app.bin, code=1).stderr.lower()
    assert browser.calls() == []

    if sys.platform == "linux":
        done = app.cli(env={"DISPLAY": str(app.folder / "no-display:0")})
        assert "cannot be opened" in done.stderr
        assert browser.next_call()["args"] == [done.stdout.strip()]


def test_the_mac_menus_name_actions_of_the_page():
    sources = "".join(file.read_text() for file in (ROOT / "ui/src").rglob("*.ts*"))
    ids = [id for menu in MENUS.values() for id in menu]
    assert [id for id in ids if f'id: "{id}"' not in sources] == []
