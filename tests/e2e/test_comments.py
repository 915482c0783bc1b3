"""Commenting on a diff while an agent changes it."""

from pathlib import Path
from string import ascii_letters

import pytest
from playwright.sync_api import expect

from tests.e2e.screen import Screen
from tests.support.repos import write
from tests.support.waiting import until


def functions(*names):
    """Three lines each, of which the last two are the same in all."""
    return "".join(f"def {name}():\n    check()\n    return None\n" for name in names)


@pytest.fixture
def folder(app):
    made = app.json("worktree", "new", "feat/x")
    write(made["path"], {"m.py": functions("first", "second", "third")})
    return Path(made["path"])


@pytest.fixture
def screen(folder, open_ui):
    screen = open_ui()
    screen.go_to("feat/x")
    return screen


def comment(screen, line, text):
    screen.button(f"Comment on line {line}").click()
    expect(screen.panel.get_by_label("Comment", exact=True)).to_be_focused()
    screen.page.keyboard.type(text)


def commented_line(screen, text):
    row = screen.panel.locator(".hunk-row").filter(has_text=text)
    return row.locator(".line-number")


def until_stored(app, *texts):
    worktree_id = app.json("worktree", "list")[-1]["id"]

    def stored():
        return sorted(each["text"] for each in app.call("comment.list", worktree_id=worktree_id))

    until(lambda: stored() == sorted(texts))


def test_the_box_and_its_caret_stay_while_files_change(page, screen, folder):
    comment(screen, 6, "Add a word")
    box = screen.panel.get_by_label("Comment", exact=True)
    for key in ("ArrowLeft", *["Shift+ArrowLeft"] * 3):
        page.keyboard.press(key)
    place, added = box.bounding_box(), functions(*(f"new{n}" for n in range(27)))
    write(folder, {"a.py": "x\n", "m.py": added + functions("first", "second", "third")})
    expect(screen.panel.get_by_role("tab", name="Changes 2")).to_be_visible()
    expect(screen.panel).to_contain_text("Changed since")
    page.keyboard.type("dashed wor")
    expect(box).to_have_value("Add a dashed word")
    assert box.bounding_box() == place

    page.keyboard.press("Enter")
    expect(commented_line(screen, "Add a dashed word")).to_have_text("87")
    expect(screen.panel.locator(".note")).to_be_in_viewport()
    expect(screen.panel.locator(".diff-row.chosen .line-number")).to_have_text("87")
    write(folder, {"m.py": added.replace("new", "newer") + (folder / "m.py").read_text()})
    expect(commented_line(screen, "Add a dashed word")).to_have_text("168")
    expect(screen.panel.locator(".note")).to_be_in_viewport()


def test_no_bare_letter_changes_a_file_or_a_comment(app, page, screen, folder):
    comment(screen, 2, "Keep this\n")
    before = (folder / "m.py").read_text()
    for letter in ascii_letters.replace("e", "").replace("E", ""):  # That leaves for the editor.
        screen.panel.get_by_role("region", name="Diff").focus()
        page.keyboard.press(letter)
    page.keyboard.press("Escape")
    screen.button("Comment on line 9").click()
    page.keyboard.press("Escape")
    expect(screen.panel.locator(".note p")).to_have_text("Keep this")
    assert (folder / "m.py").read_text() == before
    page.keyboard.press("ControlOrMeta+Shift+Backspace")
    until(lambda: (folder / "m.py").read_text() == before.removesuffix("    return None\n"))
    expect(page.locator(".toast")).to_contain_text("Discarded 1 line")
    page.keyboard.press("e")
    expect(screen.main.get_by_role("heading", name="m.py")).to_be_visible()


def test_half_written_comments_keep_their_lines_and_are_sent(app, page, screen, folder, open_ui):
    comment(screen, 3, "Half of one")
    comment(screen, 6, "Half of another")
    expect(commented_line(screen, "Half of one")).to_have_text("3")
    page.reload()
    until_stored(app, "Half of one", "Half of another")
    screen = open_ui()
    write(folder, {"m.py": functions("new", "newer", "first", "second", "third")})
    expect(commented_line(screen, "Half of one")).to_have_text("9")
    expect(commented_line(screen, "Half of another")).to_have_text("12")

    comment(screen, 1, "Still typing")
    screen.button("Send review to agent").click()
    expect(screen.reply("I have reviewed")).to_be_visible()
    assert all(said in app.last_request() for said in ("m.py:1\\n", "m.py:9\\n", "m.py:12\\n"))
    assert "Still typing" in app.last_request()
    expect(screen.panel.locator(".note")).to_have_count(0)
    until_stored(app)


def test_two_windows_keep_each_others_comments(app, page, screen):
    other = Screen(page.context.new_page())
    other.page.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
    other.go_to("feat/x")
    comment(screen, 1, "One\n")
    comment(other, 4, "Two\n")
    for window in (screen, other):
        expect(window.panel.locator(".note p")).to_have_text(["One", "Two"])

    for window in (screen, other):
        window.button("Edit comment").last.click()
    screen.page.keyboard.type(" here\n")
    other.page.keyboard.type(" there\n")
    until_stored(app, "One", "Two here", "Two there")


def test_a_comment_that_is_cancelled_or_deleted_comes_back(app, page, screen):
    notes = screen.panel.locator(".note")
    comment(screen, 1, "A long thought")
    page.keyboard.press("Escape")
    expect(notes).to_have_count(0)
    screen.button("Undo").click()
    expect(notes.locator("p")).to_have_text("A long thought")
    screen.button("Edit comment").click()
    page.keyboard.type(", spoilt")
    page.keyboard.press("Escape")
    expect(notes.locator("p")).to_have_text("A long thought")
    screen.button("Delete comment").click()
    until_stored(app)
    screen.button("Undo", page.locator(".toast").filter(has_text="Deleted")).click()
    expect(notes.locator("p")).to_have_text("A long thought")


def test_a_comment_that_is_typed_while_the_server_is_away_is_stored_later(app, page, screen):
    page.route("**/api/comment.save", lambda route: route.abort())
    comment(screen, 1, "Typed offline\n")
    expect(screen.panel.locator(".note p")).to_have_text("Typed offline")
    page.unroute("**/api/comment.save")
    until_stored(app, "Typed offline")


def test_a_comment_that_is_refused_holds_up_no_other(page, screen):
    def refuse_one(route):
        if route.request.post_data_json["comment"]["spot"]["line"] != 1:
            return route.continue_()
        return route.fulfill(status=400, json={"error": {"message": "Not that one."}})

    page.route("**/api/comment.save", refuse_one)
    comment(screen, 1, "Refused\n")
    comment(screen, 2, "Stored\n")
    notes = screen.panel.locator(".note")
    notes.last.hover()
    screen.button("Delete comment", notes.last).click()
    expect(notes.locator("p")).to_have_text(["Refused"])
    screen.button("Send review to agent").click()
    expect(screen.panel).to_contain_text("Not that one.")


def test_a_discard_shows_while_a_box_is_open(app, screen):
    comment(screen, 2, "Half a thought")
    screen.button("Discard file").click()
    expect(screen.panel).to_contain_text("No changes")
    until_stored(app, "Half a thought")
