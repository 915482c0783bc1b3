"""From a conflict and a failed check to a squash."""

from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.screen import until_saved
from tests.support.repos import commit, git

GAP = "".join(f"step_{number} = {number}\n" for number in range(8))
CHECK = (
    r"seq 30000; printf '1%%\r100%%\n\033[31mFAILED\033[0m limit.py:2 <b>slow</b>\n'; seq 30000; "
    "exit 1"
)


def version(word):
    return {"limit.py": f"first = '{word}'\n{GAP}last = '{word}'\n"}


def test_a_conflict_is_resolved_then_checked_and_squashed(app, page, open_ui):
    commit(app.repo, version("base"))
    app.call("config.set", key="project.checkCommand", value=CHECK)
    path = Path(app.json("worktree", "new", "feat/limit")["path"])
    commit(path, version("task"), "Limit logins")
    commit(app.repo, version("main"), "Rename")
    screen = open_ui()
    button, dialog = screen.button, screen.dialog
    screen.go_to("feat/limit")

    button("Merge", screen.main).click()
    expect(dialog.get_by_role("list", name="Commits to merge")).to_contain_text("Limit logins")
    expect(dialog.get_by_role("list", name="Files to merge")).to_contain_text("limit.py")
    dialog.get_by_role("radio", name="Squash").check()
    expect(dialog.get_by_label("Squash message")).to_have_value("Limit logins")
    dialog.get_by_label("Squash message").fill("Throttle logins")
    button("Merge", dialog).click()
    button("Resolve it yourself", dialog).click()

    expect(dialog).to_contain_text("Merging main into feat/limit")
    button("Take main", dialog.get_by_role("region", name="Conflict at line 1", exact=True)).click()
    expect(dialog.get_by_role("region")).to_have_count(1)
    button("Abort", dialog).click()
    button("Undo", page.locator(".toast")).click()
    expect(screen.main).to_contain_text("Conflicts are left in limit.py")
    until_saved(app, [{"message": "Throttle logins"}])
    page.reload()
    button("Resolve…", screen.main).click()
    button("Edit", dialog).click()
    expect(dialog.get_by_label("Result")).to_be_focused()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("last = 'mine'")
    button("Use this text").click()
    button("Continue", dialog).click()
    expect(dialog).to_have_count(0)

    button("Merge", screen.main).click()
    expect(dialog.get_by_label("Squash message")).to_have_value("Throttle logins")
    button("Merge", dialog).click()
    failure = dialog.locator(".failure")
    expect(failure).to_have_text("FAILED limit.py:2 <b>slow</b>")
    expect(failure).to_be_in_viewport()
    expect(failure.locator(".ansi-red")).to_have_text("FAILED")
    failure.get_by_role("link").click()
    expect(dialog).to_have_count(0)
    expect(screen.main.locator(".cm-activeLine")).to_have_text("step_0 = 0")

    button("Merge", screen.main).click()
    dialog.get_by_role("checkbox", name="on the merged result").uncheck()
    button("Merge", dialog).click()
    expect(dialog).to_have_count(0)
    assert git(app.repo, "log", "-1", "--format=%s", "main") == "Throttle logins"
    assert git(app.repo, "show", "main:limit.py") == f"first = 'main'\n{GAP}last = 'mine'"
