"""What one window has kept of a review or an edit, another does not take away."""

import re

from playwright.sync_api import expect

from tests.e2e.screen import Screen, until_saved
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
    other.evaluate("dispatchEvent(new Event('focus'))")
    expect(Screen(other).main).to_contain_text("3 of 3 viewed")
    page.reload()
    expect(screen.main).to_contain_text("3 of 3 viewed")


def viewed(app):
    values = app.call("ui.load")["values"]
    return {key: value for key, value in values.items() if key.startswith(("viewed:", "mark:"))}


def edit_readme(app, page, open_ui):
    app.project()
    open_ui()
    page.keyboard.press("ControlOrMeta+P")
    page.keyboard.type("README.md:1")
    expect(page.get_by_role("option", selected=True)).to_contain_text("README.md")
    page.keyboard.press("Enter")
    text = page.get_by_label("Text of README.md")
    expect(text).to_be_focused()
    page.keyboard.press("ControlOrMeta+I")
    return {"worktree_id": app.main_worktree()["id"], "path": "README.md"}, text


def test_one_that_is_behind_drops_no_later_edit(app, page, open_ui):
    file, text = edit_readme(app, page, open_ui)
    page.keyboard.type("1")
    draft = until(lambda: app.call("file.draft", **file))

    # Another window saves that, and types on before this one has tidied up.
    held, forgetting = [], re.compile(r"/file\.keep$")
    page.route(forgetting, lambda route: held.append(route))
    with page.expect_request(forgetting):
        saved = app.call("file.save", **file, text=draft["text"], digest=draft["digest"])["file"]
    later = {"base": draft["text"], "digest": saved["digest"], "text": "Typed on\n", "edition": "2"}
    app.call("file.keep", **file, draft=draft | later, replaces=draft["edition"])
    until(lambda: page.evaluate("1") and held)
    with page.expect_response(forgetting):
        held[0].continue_()
    assert app.call("file.draft", **file) == draft | later
    expect(text).to_have_text("Typed on")


def test_an_edit_that_was_typed_without_a_server_joins_a_later_one(app, page, open_ui):
    write(app.repo, {"README.md": "a\nb\nc\nd\n"})
    file, text = edit_readme(app, page, open_ui)
    page.keyboard.type("1")
    first = until(lambda: app.call("file.draft", **file))
    app.stop()
    page.keyboard.type("2")
    later = first | {"text": "1a\nb\nc\nd, later\n", "edition": "other"}
    app.call("file.keep", **file, draft=later, replaces=first["edition"])
    expect(page.get_by_role("alert")).to_contain_text("in this tab")

    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()

    with page.expect_event("load"):
        page.evaluate("code => location.hash = `link=${code}`", app.call("client.link")["code"])
    assert app.call("file.draft", **file)["text"] == "12a\nb\nc\nd, later\n"
    expect(text).to_have_text("12abcd, later")


def test_an_edit_is_not_joined_with_itself_when_an_answer_is_lost(app, page, open_ui):
    page.route("**/file.keep", lambda route: route.fetch() and route.abort(), times=1)
    file, _ = edit_readme(app, page, open_ui)
    with page.expect_event("requestfailed"):
        page.keyboard.type("1")
    page.keyboard.type("2")
    until(lambda: app.call("file.draft", **file)["text"] == "12# Shop\n")


def test_a_prompt_has_what_both_have_typed(app, page, open_ui):
    app.project()
    screen, other = open_ui(), Screen(second_window(app, page))
    screen.composer.fill("First thought")
    until(lambda: "First thought" in app.call("ui.load")["values"].values())
    other.composer.fill("Second")
    expect(other.composer).to_have_text("First thoughtSecond")
    until(lambda: "First thought\n\nSecond" in app.call("ui.load")["values"].values())
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(screen.composer).to_have_text("First thoughtSecond")


def test_a_prompt_is_not_joined_with_itself_when_an_answer_is_lost(app, page, open_ui):
    app.project()
    screen = open_ui()
    screen.composer.fill("Drop the")
    until_saved(app, "Drop the")
    page.route("**/ui.save", lambda route: route.fetch() and route.abort(), times=1)
    with page.expect_event("requestfailed"):
        screen.composer.fill("Drop the tabel")
    screen.composer.fill("Drop the table")
    until(lambda: "table" in str(app.call("ui.load")))
    assert "tabel" not in str(app.call("ui.load"))
