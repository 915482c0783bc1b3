"""The Files tab, the links that lead to it, and Find in a chat."""

import base64

from playwright.sync_api import expect

from scripts.benchmarks.samples import pick_up
from tests.support.repos import write
from tests.support.waiting import until

LINES = "".join(f"line {n}\r\n" for n in range(1, 301))
DOT = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")


def chat_of(app, *texts):
    roles = ("user", "assistant")
    lines = (
        {"type": roles[n % 2], "message": {"id": f"m{n}", "content": text}}
        for n, text in enumerate(texts)
    )
    return pick_up(app, app.main_worktree(), lines)


def test_a_cited_line_is_edited_and_nobody_loses_a_word(app, page, open_ui):
    write(app.repo, {"src/App.vue": LINES})
    file = app.repo / "src/App.vue"
    chat_of(app, "Where?", "In `src/App.vue:214`, not in src/Gone.vue:3. See [this](README.md:1).")
    screen = open_ui()
    expect(screen.chat.get_by_role("link")).to_have_text(["src/App.vue:214", "this"])
    screen.chat.get_by_role("link").first.click()
    text, line = page.get_by_label("Text of src/App.vue"), page.locator(".cm-activeLine")
    expect(line).to_have_text("line 214")
    expect(line).to_be_in_viewport()
    expect(text).to_be_focused()
    page.keyboard.type("ignored")
    page.keyboard.press("Control+I")
    page.keyboard.type("my ")
    page.reload()
    expect(line).to_have_text("my line 214")
    expect(line).to_be_in_viewport()

    other = page.context.new_page()
    other.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
    expect(other.get_by_label("Text of src/App.vue")).to_contain_text("my line 214")
    page.keyboard.type("own ")
    expect(other.get_by_label("Text of src/App.vue")).to_contain_text("my own line 214")
    other.close()

    theirs = LINES.replace("line 210\r", "the agent's\r").encode()
    file.write_bytes(theirs)
    page.keyboard.press("Control+S")
    screen.button("Bring in its changes").click()
    expect(text).to_contain_text("the agent's")
    assert file.read_bytes() == theirs
    page.keyboard.press("Control+S")
    until(lambda: file.read_bytes() == theirs.replace(b"line 214", b"my own line 214"))
    expect(page.get_by_text("Not saved")).to_be_hidden()
    screen.button("Undo").click()
    expect(text).not_to_contain_text("my own")
    assert file.read_bytes() == theirs

    text.press("x")
    file.unlink()
    screen.button("Save it again").click()
    until(lambda: file.exists() and file.read_bytes().replace(b"x", b"") == theirs)


def test_files_are_found_by_name_tree_text_and_terminal(app, page, open_ui):
    guide = "# Guide\n<b>raw</b> ![dot](../dot.gif) ![far](https://example.invalid/a.png)"
    write(app.repo, {"docs/guide.md": guide, "dot.gif": DOT, "lib/a.py": LINES, "a.bin": b"\0"})
    app.chat(shell=True)
    screen = open_ui()
    line, heading = page.locator(".cm-activeLine"), screen.main.get_by_role("heading", level=2)
    screen.type_in_terminal("clear; echo '界界 at' lib/a.py:$((40+2))\n")
    cited = screen.terminal.get_by_text("lib/a.py:42")
    box = cited.bounding_box()
    page.mouse.move(box["x"] + box["width"] - 12, box["y"] + 6)
    expect(page.get_by_title("Ctrl+click to open lib/a.py:42")).to_be_visible()
    page.keyboard.down("Control")
    page.mouse.down()
    page.mouse.up()
    page.keyboard.up("Control")
    expect(line).to_have_text("line 42")
    page.keyboard.press("Control+F")
    page.keyboard.type("LINE 29\n")
    expect(page.get_by_role("search")).to_contain_text("3 of 11")
    expect(line).to_have_text("line 291")

    page.keyboard.press("Control+P")
    page.keyboard.type("gui")
    expect(screen.dialog.get_by_role("option", selected=True)).to_contain_text("guide.md")
    page.keyboard.press("Enter")
    article = screen.main.get_by_role("article")
    expect(article).to_contain_text("<b>raw</b>")
    expect(article.locator("img")).to_have_js_property("naturalWidth", 1)
    expect(article).to_contain_text("[image: far]")

    page.keyboard.press("Control+Shift+X")
    field = page.get_by_label("Search in files")
    expect(field).to_be_focused()
    page.keyboard.type("line 77")
    expect(screen.button("77 line 77")).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(line).to_have_text("line 77")

    field.press("Escape")
    screen.button("lib").focus()
    page.keyboard.press("ArrowLeft")
    expect(screen.button("a.py")).to_be_hidden()
    page.keyboard.press("ArrowDown")
    expect(screen.button("a.bin")).to_be_focused()
    page.keyboard.press("Shift+F10")
    page.get_by_role("menuitem", name="Open", exact=True).click()
    expect(heading).to_have_text(["a.bin", "This is a binary file"])
    screen.row("main").click(button="right")
    page.get_by_role("menuitem", name="Copy worktree path").click()
    until(lambda: page.evaluate("navigator.clipboard.readText()") == str(app.repo))


def test_find_reaches_the_start_of_a_long_chat(app, page, open_ui):
    chat_of(app, "Where is the Nüdel?", *["Filler"] * 400, "One **nüdel**, and a second nüdel.")
    screen = open_ui()
    expect(screen.reply("a second")).to_be_visible()
    page.keyboard.press("Control+F")
    page.keyboard.type("NÜDEL")
    bar = page.get_by_role("search")
    expect(bar).to_contain_text("3 of 3")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(bar).to_contain_text("1 of 3")
    expect(screen.chat.get_by_text("Where is the Nüdel?")).to_be_in_viewport()
    page.wait_for_function("[...CSS.highlights.get('found') ?? []].join() === 'Nüdel'")
    page.keyboard.press("Escape")
    expect(screen.composer).to_be_focused()
    write(app.repo, {"new.txt": "Changed\n"})
    screen.panel.get_by_text("Changed", exact=True).click()
    page.keyboard.press("Control+F")
    expect(screen.panel.get_by_role("search").get_by_role("textbox")).to_be_focused()
