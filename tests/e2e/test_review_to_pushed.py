"""A change is read, corrected, merged and pushed by keyboard, on another machine.

The page and its commands are the same without `--host`, which only adds the link between them.
"""

import re
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.e2e.screen import Screen, tool
from tests.support.app import App
from tests.support.repos import commit, git
from tests.support.sshd import Sshd
from tests.support.stand_ins import script
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs sshd.")

NAMES = [f"pkg/file{number:02}.py" for number in range(25)]


def source(name, limit="old"):
    lines = [f"value_{number} = '{name}'" for number in range(1, 41)]
    lines[19] = f"limit = '{limit} {name}'"
    return "\n".join(lines) + "\n"


def rewrite(names, old, new):
    return tool("Bash", command=f"sed -i s/{old}/{new}/ {' '.join(names)}")


@pytest.fixture
def link_from_a_laptop(app, tmp_path):
    """What `autosteer --host box --browser` prints there. The box is the app's machine."""
    script(app.user_home / ".local/bin/autosteer", f'exec {shlex.join(app.command)} "$@"')
    app.project()
    (tmp_path / "laptop").mkdir()
    with closing(App(tmp_path / "laptop")) as laptop, closing(Sshd(app, laptop)):
        command = [*laptop.command, "--host", "box", "--browser", app.repo]
        with subprocess.Popen(command, env=laptop.env, stdout=subprocess.PIPE, text=True) as client:
            yield client.stdout.readline().strip()
            client.terminate()
        assert not laptop.home.database.exists()


def test_from_an_agent_at_work_to_a_pushed_squash(app, link_from_a_laptop, page):
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    commit(app.repo, {name: source(name) for name in NAMES})
    origin = app.repo.with_name("origin")
    git(app.repo, "clone", "-q", "--bare", ".", origin)
    git(app.repo, "remote", "add", "origin", origin)
    git(app.repo, "fetch", "-q")
    app.api.scripts["Renew"] = (
        rewrite(NAMES[5:], "old", "new")
        + "%%gate rest"
        + rewrite(NAMES[:5], "old", "new")
        + f"%%gate end %%text I doubt `{NAMES[12]}:31`."
    )
    session = app.task("Renew", branch="feat/limit", mode="acceptEdits")
    folder = Path(session["path"])
    page.goto(link_from_a_laptop)
    screen, keys = Screen(page), page.keyboard
    main, dialog, button = screen.main, screen.dialog, screen.button
    chosen, tree = main.locator(".diff-row.chosen"), main.get_by_role("region", name="Files")

    def press(control):
        expect(control).to_be_enabled()
        control.press("Enter")

    # The agent writes five more files above the line that is being read.
    press(screen.row("feat/limit"))
    expect(screen.title).to_have_text("feat/limit")
    keys.press("ControlOrMeta+G")
    expect(main).to_contain_text("0 of 20 viewed")
    expect(tree).to_be_focused()
    keys.type("vvn")
    expect(chosen.last).to_contain_text(f"new {NAMES[7]}")
    top = chosen.last.bounding_box()["y"]
    app.api.gates.open("rest")
    expect(main).to_contain_text("2 of 25 viewed")
    assert chosen.last.bounding_box()["y"] == top
    keys.type("c")
    expect(main.get_by_label("Comment", exact=True)).to_be_focused()
    keys.insert_text(f"Not new enough{rewrite([NAMES[7]], 'new', 'newer')}%%text Mended. %%end")
    keys.press("Enter")
    expect(main.locator(".note > *")).to_contain_text(["You", "Not new enough"])
    expect(main.locator(".changes:focus-within")).to_be_visible()
    keys.type("[" * 7 + "v" * 5 + "]]" + "v" * 18)
    expect(main).to_contain_text("25 of 25 viewed")
    screen.run("Merge into parent")
    page.set_viewport_size({"width": 900, "height": 500})
    expect(dialog.get_by_label("Commit message")).to_be_visible()
    expect(dialog.get_by_text("is still working in feat/limit")).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 1440, "height": 900})
    keys.press("Escape")

    app.api.gates.open("end")
    press(screen.tab("Renew"))
    press(screen.reply("I doubt").get_by_role("link"))
    expect(page.locator(".cm-activeLine")).to_contain_text("value_31")
    expect(page.get_by_label(f"Text of {NAMES[12]}")).to_be_focused()
    keys.press("ControlOrMeta+I")
    keys.type("my_")
    screen.run("Merge into parent")
    expect(dialog).to_contain_text(f"Your edit of {NAMES[12]} is not saved")
    keys.press("Escape")
    expect(dialog).to_have_count(0)
    keys.press("ControlOrMeta+S")
    edited = source(NAMES[12], "new").replace("value_31", "my_value_31")
    until(lambda: (folder / NAMES[12]).read_text() == edited)

    keys.press("ControlOrMeta+G")
    expect(main).to_contain_text("24 of 25 viewed")
    press(button("Send review to Claude Code"))
    expect(screen.reply("Mended.")).to_be_visible()
    assert re.search(f"{NAMES[7]}:20.*Not new enough", app.last_request())
    screen.wait_until_idle()
    screen.run("Show changes since my last review")
    expect(main).to_contain_text("0 of 1 viewed")
    expect(main.locator(".diff-row.deleted")).to_contain_text([f"new {NAMES[7]}"])
    expect(main.locator(".diff-row.added")).to_contain_text([f"newer {NAMES[7]}"])

    commit(app.repo, {NAMES[3]: source(NAMES[3], "rival")}, "Rival")
    keys.press("ControlOrMeta+Shift+M")
    expect(dialog.get_by_role("list", name="Files to merge").locator("li")).to_have_count(25)
    dialog.get_by_role("radio", name="Merge").press("ArrowRight")
    dialog.get_by_label("Squash message").press("ControlOrMeta+A")
    keys.type("Renew the limits")
    press(button("Merge", dialog))
    press(button("Resolve it yourself", dialog))
    expect(button("Take feat/limit", dialog)).to_be_focused()
    press(button("Both", dialog))
    expect(button("Continue", dialog)).to_be_focused()
    keys.press("Enter")

    screen.run("Merge into parent")
    expect(dialog.get_by_label("Squash message")).to_have_value("Renew the limits")
    press(button("Merge", dialog))
    expect(dialog).to_have_count(0)
    assert git(origin, "rev-parse", "main") == git(app.repo, "rev-parse", "main~2")
    press(button("Push 2", screen.sidebar))
    expect(dialog.get_by_role("listitem").first).to_contain_text("Renew the limits")
    press(button("Push 2 commits"))
    expect(dialog).to_have_count(0)
    expect(button("Push 2", screen.sidebar)).to_have_count(0)

    assert git(origin, "log", "-2", "--format=%s", "main") == "Renew the limits\nRival"
    assert git(origin, "branch", "--format=%(refname:short)") == "main"
    pushed = {name: source(name, "new") for name in NAMES}
    pushed[NAMES[3]] = source(NAMES[3], f"new {NAMES[3]}'\nlimit = 'rival")
    pushed |= {NAMES[7]: source(NAMES[7], "newer"), NAMES[12]: edited}
    assert {name: git(origin, "show", f"main:{name}") + "\n" for name in NAMES} == pushed
