"""WSL, with stand-ins for `wslpath` and the Windows programs."""

import json
import os
import sys

import pytest
from playwright.sync_api import expect

from autosteer.system import desktop
from tests.e2e.screen import Screen
from tests.support.repos import make_repo, write
from tests.support.stand_ins import StandIn, script

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="WSL is Linux.")

WSLPATH = r"""case $1 in
  -u) printf '%s\n' "$2" | sed -e 's#\\#/#g' -e "s#^C:#$DRIVES/c#" ;;
  -w) printf '%s\n' "$2" | sed -e "s#^$DRIVES/c#C:#" -e 's#/#\\#g' ;;
esac"""


@pytest.fixture
def powershell(app):
    app.env |= {"WSL_DISTRO_NAME": "Debian", "DRIVES": str(app.folder / "mnt")}
    script(app.bin / "wslpath", WSLPATH)
    return StandIn(app.bin, "powershell.exe", prints="C:\\Users\\김\\AppData\\Roaming\r")


def test_a_repository_on_a_windows_drive_in_the_windows_browser(app, powershell, page):
    drive = app.folder / "mnt/c"
    repo = make_repo(drive / "my code/store", init=("-b", "trunk"))
    theirs = {"worktree": {"autoDirectory": True, "sortByLastSession": True}}
    write(drive, {"Users/김/AppData/Roaming/ccmanager/config.json": "\ufeff" + json.dumps(theirs)})
    app.cli("config", "set", "worktree.sortByLastSession", "false")
    editor = StandIn(app.bin, "notepad++.exe")
    app.cli("config", "set", "settings.editor", '"notepad++.exe -multiInst"')

    assert app.json("project", "add", "C:\\my code\\store")["path"] == str(repo)
    assert app.call("project.add", path='"C:\\my code\\store"')["path"] == str(repo)
    link = app.cli("C:\\my code\\store").stdout.strip()
    opened = powershell.next_call()
    assert opened["env"]["AUTOSTEER_TARGET"] == link
    assert "AUTOSTEER_TARGET" in opened["env"]["WSLENV"].split(":")

    page.goto(link)
    screen = Screen(page)
    expect(page.get_by_text("CCManager on Windows has 1 setting")).to_be_visible()
    screen.button("Import").click()
    expect(page.get_by_text("CCManager on Windows")).to_be_hidden()
    assert app.json("config", "get", "worktree.autoDirectory") is True
    assert app.json("config", "get", "worktree.sortByLastSession") is False

    screen.button("Open", screen.main).click()
    assert editor.next_call()["args"] == ["-multiInst", "C:\\my code\\store"]

    # A change made through another name of the file sends its folder no event, as on that drive.
    os.link(repo / "README.md", app.folder / "other-name")
    (repo / "new.txt").write_text("One\n")
    expect(screen.row("trunk")).to_contain_text("+1")
    with (app.folder / "other-name").open("a") as file:
        file.write("Two\nThree\n")
    expect(screen.row("trunk")).to_contain_text("+3")


def test_a_notification_reaches_windows_as_text(app, powershell, monkeypatch):
    monkeypatch.setattr(os, "environ", app.env)
    desktop.notify("fix/cart", "'; Remove-Item $HOME <b>", app.env)
    call = powershell.next_call()
    assert call["env"]["AUTOSTEER_BODY"] == "'; Remove-Item $HOME <b>"
    assert "Remove-Item" not in str(call["args"])
