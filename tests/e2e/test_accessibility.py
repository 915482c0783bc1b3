"""axe finds no serious problem on any screen, in either theme."""

import os
import shutil

import pytest
from playwright.sync_api import expect

from scripts.showcase.shop import shop
from tests.e2e.screen import Screen, tool
from tests.support.app import ROOT

AXE = ROOT / "ui/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => impact === "serious" || impact === "critical")
    .flatMap(({id, nodes}) => nodes.slice(0, 3).map(({html}) => `${id}: ${html.slice(0, 150)}`))"""

# Each is opened through the palette.
VIEWS = ["Show status", "Show MCP", "Show trace", "Show changes", "Show terminal"]
PAGES = ["Tasks", "Usage", "Trash", "Settings"]
DIALOGS = [
    "New task",
    "Commit",
    "Merge into parent",
    "Merge several",
    "Pull request",
    "Clean up",
    "Set-up, Run",
    "Open a repository",
    "Clone a repository",
    "Earlier conversations",
    "Search conversations",
    "Rename session",
    "Keyboard shortcuts",
    "Check setup",
    "Manual",
    "Logs",
    "Report a bug",
]


class Inspector:
    """AUTOSTEER_TEST_SIZE=900x600 also leaves a picture of each screen in `folder`, to look at."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.problems, self.themes = {}, ["dark", "light"]
        self.size = os.environ.get("AUTOSTEER_TEST_SIZE")
        width, height = map(int, (self.size or "1440x900").split("x"))
        page.set_viewport_size({"width": width, "height": height})

    def check(self, name):
        page = self.page
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        self.themes.reverse()  # Each screen starts in the theme that the last one ended in.
        for theme in self.themes:
            page.emulate_media(color_scheme=theme)
            expect(page.locator("html")).to_have_attribute("data-theme", theme)
            if self.size:
                page.screenshot(path=self.folder / f"{theme} {name}.png", animations="disabled")
            for problem in page.evaluate(SERIOUS):
                self.problems.setdefault(problem, f"{name}, {theme}")

    def report(self):
        return "\n".join(f"{where}: {what}" for what, where in self.problems.items())


@pytest.mark.timeout(400)
@pytest.mark.thorough
def test_every_screen(browser, tmp_path):
    with shop() as app, browser.new_context() as context:
        page = context.new_page()
        screen, inspector = Screen(page), Inspector(page, tmp_path)
        page.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
        screen.go_to("fix/cart-total")
        expect(screen.button("Allow", screen.chat)).to_be_visible()
        inspector.check("Chat")
        for name in [*DIALOGS, *VIEWS, *PAGES]:
            screen.run(name)
            expect(page.get_by_placeholder("Go to a worktree")).to_be_hidden()
            expect(screen.dialog).to_have_count(int(name in DIALOGS))
            if name in PAGES:
                expect(screen.title).to_have_text(name)
            expect(page.locator(".loading, [role=dialog] .spinner")).to_have_count(0)
            if name == "Merge into parent":
                expect(screen.button("Merge", screen.dialog)).to_be_focused()
            inspector.check(name)
            if name in DIALOGS:
                page.keyboard.press("Escape")
                expect(screen.dialog).to_be_hidden()
            elif name in VIEWS:
                screen.main.get_by_role("tab").first.click()
    assert not inspector.problems, inspector.report()


@pytest.mark.timeout(400)
def test_empty_long_and_failed_states(app, page, open_ui, tmp_path):
    inspector = Inspector(page, tmp_path)

    def check(name, shown):
        expect(page.get_by_text(shown).first).to_be_visible()
        inspector.check(name)

    app.home.create()
    app.home.database.write_bytes(b"not a database" * 500)
    screen = open_ui()
    check("No project, and a damaged database", "database was damaged")
    screen.button("Dismiss").click()
    expect(page.get_by_text("database was damaged")).to_be_hidden()

    wide, tall = "word_" * 60, "".join(f"line {number}\n" for number in range(60))
    app.api.scripts[tall.strip()] = (
        f"%%text ```\n{wide}\n```\n\n| {wide} |\n|---|\n| cell |\n"
        + tool("Write", file_path="long.txt", content=tall)
        + tool("Bash", command=f"cat <<END >copy.txt\n{tall}END")
        + "%%error 429"
    )
    page.set_viewport_size(page.viewport_size | {"height": 1600})  # For all of the chat's rows.
    session = app.task(tall.strip(), branch="feat/long")
    screen.go_to("feat/long")
    for name, title in (("A long edit", "Allow Write?"), ("A long command", "Run this command?")):
        check(name, title)
        screen.button("Allow", screen.chat).click()
    check("Rate limit", "Continue when the limit has reset")

    screen.button("More actions").click()
    check("Menu", "Copy worktree path")
    page.keyboard.press("Escape")
    screen.composer.press_sequentially("@lo")
    expect(page.get_by_role("option").first).to_be_visible()
    inspector.check("File picker")
    screen.button("Restore to here").click()
    check("Restore", "Rewind the conversation too")
    page.keyboard.press("Escape")

    screen.run("Show changes")
    expect(screen.main.locator(".hunks")).to_contain_text("line 1")
    page.keyboard.type("jc")
    page.keyboard.type("Shorter")
    check("Comment", "Add comment")

    shutil.rmtree(session["path"])
    check("Missing folder", "folder is gone")
    app.call("config.set", key="project.setupCommand", value="seq 60; exit 1")
    app.task("Hello", branch="feat/broken")
    screen.go_to("feat/broken")
    check("Failed set-up", "Retry set-up")
    screen.run("Move worktree to trash")
    expect(screen.button("Undo")).to_be_visible()
    screen.run("Trash")
    check("Trash with a worktree", "Nothing unmerged")

    screen.run("Settings")
    app.home.settings.write_text("{oops")
    screen.button("Set-up and checks").click()
    screen.button("Add", screen.main).click()
    check("Bad settings file", "is not valid JSON")
    screen.go_to("main")
    shutil.rmtree(app.repo)
    expect(screen.button("Remove project…", screen.main)).to_be_visible()
    check("Missing repository", "repository's folder is gone")
    app.kill()
    check("Lost server", "Reconnecting")
    assert not inspector.problems, inspector.report()
