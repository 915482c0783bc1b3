"""The day's loop without a pointer. After each step the focus is where the next one needs it."""

from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.repos import commit, git, write
from tests.support.waiting import until

OPTIONS = [{"label": label, "description": "Some"} for label in ("Users", "Groups")]
QUESTION = {"question": "Which?", "header": "Models", "options": OPTIONS, "multiSelect": True}


def test_from_a_task_to_the_trash(app, page, open_ui):
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    app.api.scripts["Export"] = tool("AskUserQuestion", questions=[QUESTION]) + tool(
        "Bash", command="echo '# Store' > README.md"
    )
    app.project()
    screen = open_ui()
    button, dialog, inbox = screen.button, screen.dialog, screen.inbox

    def press(*keys, focus):
        for key in keys:
            page.keyboard.press(key)
        expect(focus).to_be_focused()

    press("ControlOrMeta+N", focus=dialog.get_by_label("Prompt"))
    page.keyboard.type("Export")
    press("Enter", focus=screen.composer)
    expect(button("Answer…", inbox)).to_be_visible()
    [session] = app.call("session.list")
    readme = Path(session["path"], "README.md")

    next_area, card = "ControlOrMeta+Semicolon", inbox.get_by_title("Go to Export")
    press(next_area, focus=screen.panel.get_by_role("tab", name="Changes"))
    press(next_area, focus=card)
    press("Tab", "Enter", focus=inbox.get_by_role("checkbox", name="Users"))
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(button("Allow", screen.chat)).to_be_visible()
    expect(page.locator(".spinner")).to_have_count(0)
    expect(page.locator(":focus")).to_have_count(1)
    page.keyboard.press("ControlOrMeta+Shift+Enter")
    screen.wait_until_idle()
    expect(screen.composer).to_be_focused()

    files = screen.main.get_by_role("region", name="Files")
    press("ControlOrMeta+G", focus=files)
    expect(screen.main).to_contain_text("# Store")
    page.keyboard.type("n")
    page.keyboard.press("ControlOrMeta+Shift+Backspace")
    until(lambda: readme.read_text() == "# Shop\n")
    expect(button("Undo")).to_be_visible()
    expect(screen.main.get_by_role("tabpanel")).to_be_focused()
    press("ControlOrMeta+Z", focus=files)
    assert readme.read_text() == "# Store\n"

    press("ControlOrMeta+Comma", focus=page.get_by_label("Search settings"))
    page.keyboard.type("runCommands")
    button("Add", screen.main).press("Enter")
    expect(page.get_by_placeholder("Name")).to_be_focused()
    page.keyboard.type("Docs")
    page.get_by_placeholder("Command").fill("make docs")
    button("Save").press("Enter")
    expect(button("Save")).to_be_hidden()
    saved = app.call("config.get", key="project.runCommands")["value"]
    assert saved == [{"name": "Docs", "command": "make docs"}]
    expect(page.get_by_label("Search settings")).to_be_focused()
    press("Escape", "Escape", focus=files)

    commit(app.repo, {"README.md": "# Market\n"})
    press("ControlOrMeta+Shift+M", focus=button("Merge", dialog))
    dialog.get_by_label("Commit message").press("ControlOrMeta+Enter")
    expect(dialog).to_contain_text("Nothing was merged")
    expect(button("Merge", dialog)).to_be_focused()
    git(app.repo, "reset", "-q", "--hard", "HEAD~")
    page.keyboard.press("Enter")
    expect(screen.main).to_contain_text("All of this is in main")
    expect(screen.main.get_by_role("tabpanel")).to_be_focused()

    write(readme.parent, {"notes.txt": "Not committed\n"})
    screen.run("Move worktree to trash")
    expect(button("Move to trash", dialog)).to_be_focused()
    press("Enter", focus=screen.composer)
    expect(screen.title).to_have_text("main")
