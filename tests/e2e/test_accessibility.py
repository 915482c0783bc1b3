"""axe finds no serious problem on any screen, in either theme."""

import os

import pytest
from playwright.sync_api import expect

from scripts.showcase.shop import shop
from tests.e2e.screen import Screen
from tests.support.app import ROOT

AXE = ROOT / "ui/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => impact === "serious" || impact === "critical")
    .flatMap(({id, nodes}) => nodes.slice(0, 3).map(({html}) => `${id}: ${html.slice(0, 150)}`))"""

# Each is opened through the palette.
VIEWS = ["Show status", "Show MCP", "Show trace", "Show changes", "Show terminal"]
PAGES = ["Overview", "Usage", "Trash", "Settings"]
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


@pytest.mark.timeout(400)
def test_every_screen(browser, tmp_path):
    """AUTOSTEER_TEST_SIZE=900x600 also leaves a picture of each in `tmp_path`, to look at."""
    size = os.environ.get("AUTOSTEER_TEST_SIZE")
    width, height = map(int, (size or "1440x900").split("x"))
    problems, themes = {}, ["dark", "light"]
    with shop() as app, browser.new_context(viewport={"width": width, "height": height}) as context:
        page = context.new_page()
        page.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
        page.evaluate(AXE.read_text())
        screen = Screen(page)

        def check(name):
            themes.reverse()  # Each screen starts in the theme that the last one ended in.
            for theme in themes:
                page.emulate_media(color_scheme=theme)
                expect(page.locator("html")).to_have_attribute("data-theme", theme)
                if size:
                    page.screenshot(path=tmp_path / f"{theme} {name}.png", animations="disabled")
                for problem in page.evaluate(SERIOUS):
                    problems.setdefault(problem, f"{name}, {theme}")

        screen.go_to("fix/cart-total")
        expect(screen.button("Allow", screen.chat)).to_be_visible()
        check("Chat")
        for name in [*DIALOGS, *VIEWS, *PAGES]:
            screen.run(name)
            expect(page.get_by_placeholder("Go to a worktree")).to_be_hidden()
            expect(screen.dialog).to_have_count(int(name in DIALOGS))
            expect(page.locator("[role=dialog] .spinner")).to_have_count(0)
            if name == "Merge into parent":
                expect(screen.button("Merge", screen.dialog)).to_be_focused()
            check(name)
            if name in DIALOGS:
                page.keyboard.press("Escape")
                expect(screen.dialog).to_be_hidden()
            elif name in VIEWS:
                screen.main.get_by_role("tab").first.click()
    assert not problems, "\n".join(f"{where}: {what}" for what, where in problems.items())
