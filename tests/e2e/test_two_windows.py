"""What one window has kept of a review or an edit, another does not take away."""

import re

from playwright.sync_api import expect

from tests.e2e.screen import Screen
from tests.support.repos import write
from tests.support.waiting import until


def second_window(app, page):
    other = page.context.new_page()
    other.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
    expect(Screen(other).sidebar).to_be_visible()
    return other


def test_each_keeps_the_marks_of_the_other(app, page, open_ui):
    write(app.repo, {"a.txt": "a\n", "b.png": b"\x89PNG\r\n\x1a\n\0torn"})
    (app.repo / "README.md").unlink()  # A deleted file has an empty stamp.
    app.project()
    screen, other = open_ui(), second_window(app, page)
    for window, name in ((page, "a.txt"), (other, "b.png")):
        window.keyboard.press("ControlOrMeta+G")
        card = window.get_by_role("main").get_by_label(f"Diff of {name}")
        if name == "b.png":
            expect(card).to_contain_text("no image that the window can draw")
        card.get_by_text("Viewed").click()
        until(lambda name=name: name in str(viewed(app)))
    screen.main.get_by_label("Diff of README.md").get_by_text("Viewed").click()
    until(lambda: "README.md" in str(viewed(app)))
    page.reload()
    expect(screen.main).to_contain_text("3 of 3 viewed")


def viewed(app):
    values = app.call("ui.load")["values"]
    return {key: value for key, value in values.items() if key.startswith(("viewed:", "mark:"))}


def test_one_that_is_behind_drops_no_later_edit(app, page, open_ui):
    app.project()
    open_ui()
    file = {"worktree_id": app.main_worktree()["id"], "path": "README.md"}
    page.keyboard.press("ControlOrMeta+P")
    page.keyboard.type("README.md:1")
    expect(page.get_by_role("option", selected=True)).to_contain_text("README.md")
    page.keyboard.press("Enter")
    text = page.get_by_label("Text of README.md")
    expect(text).to_be_focused()
    page.keyboard.press("ControlOrMeta+I")
    page.keyboard.type("1")
    draft = until(lambda: app.call("file.draft", **file))

    # Another window saves that, and types on before this one has tidied up.
    held, forgetting = [], re.compile(r"/file\.(keep|forget)$")
    page.route(forgetting, lambda route: held.append(route))
    with page.expect_request(forgetting):
        saved = app.call("file.save", **file, text=draft["text"], digest=draft["digest"])["file"]
    later = {"base": draft["text"], "digest": saved["digest"], "text": "Typed on\n", "edition": "2"}
    app.call("file.keep", **file, draft=draft | later)
    until(lambda: page.evaluate("1") and held)
    with page.expect_response(forgetting):
        held[0].continue_()
    assert app.call("file.draft", **file) == draft | later
    expect(text).to_have_text("Typed on")
