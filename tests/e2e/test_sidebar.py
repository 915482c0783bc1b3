"""The order of worktrees, the selected row, and turns that a crash cut off."""

from playwright.sync_api import expect

from tests.e2e.screen import until_saved
from tests.support.agents import prepare_claude, until_shown
from tests.support.waiting import until


def test_order_and_selection_through_the_trash_a_growing_inbox_and_a_crash(app, page, open_ui):
    prepare_claude(app)
    project_id, branches = app.project()["id"], [f"w{number}" for number in range(8)]
    ids = [app.call("worktree.new", project_id=project_id, branch=b)["id"] for b in branches]
    page.set_viewport_size({"width": 900, "height": 600})
    screen = open_ui()
    names = screen.sidebar.locator(".worktree-row .name")
    app.call("worktree.remove", worktree_ids=[ids[1]], confirmed=True)
    expect(screen.row("w1")).to_be_hidden()
    app.cli("worktree", "restore", "w1")
    expect(names).to_have_text(["main", *branches])
    assert [each["branch"] for each in app.call("worktree.list")] == ["main", *branches]

    screen.go_to("w7")
    chat = app.call("session.new", worktree_id=ids[2], prompt="Hello")["id"]
    screen.unfold_inbox()
    expect(screen.inbox).to_contain_text("echo: Hello")
    expect(screen.row("w7")).to_be_in_viewport(ratio=0.95)

    endless = "Keep `this` %%slow 20000 0.05"
    terminal = app.call("session.new", worktree_id=ids[4], agent="claude", prompt=endless)["id"]
    app.call("session.send", id=chat, text=endless)
    app.call("config.set", key="worktree.sortByLastSession", value=True)
    expect(names.first).to_have_text("w4")
    screen.go_to("w4")
    for key, branch in (("PageDown", "w2"), ("PageDown", "main")):
        page.keyboard.press(f"ControlOrMeta+Shift+{key}")
        expect(screen.title).to_have_text(branch)

    until_saved(app, app.main_worktree()["id"])
    until_shown(app, terminal, "esc to interrupt")
    expect(screen.status).to_contain_text("2 working")
    app.kill()
    screen = open_ui()
    for branch in ("w2", "w4"):
        expect(screen.row(branch).get_by_role("img", name="Cut off")).to_be_visible()
    app.say(chat, "Go on")
    expect(screen.row("w2").get_by_role("img", name="Done, not seen")).to_be_visible()

    screen.go_to("w4")
    expect(screen.main.get_by_role("blockquote")).to_have_text(endless)
    screen.button("Copy the prompts").click()
    until(lambda: page.evaluate("navigator.clipboard.readText()") == endless)
    screen.button("Dismiss", screen.main).click()
    expect(screen.main.get_by_role("blockquote")).to_be_hidden()
