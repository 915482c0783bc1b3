import pytest
from playwright.sync_api import expect, sync_playwright

from tests.e2e.screen import Screen
from tests.support.ui import build_ui, launch_chromium

PATIENCE_MS = 30_000
# The browser's own reports of a refused command or a lost server, which the page handles.
HANDLED = ("Failed to load resource", "WebSocket connection to")
# A test's page is gone before optimising its code, or collecting its garbage often, pays off.
SHORT_LIVED = "--js-flags=--no-opt --no-maglev --single-threaded-gc --min-semi-space-size=32"

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    build_ui()
    with sync_playwright() as playwright:
        yield launch_chromium(playwright, SHORT_LIVED)


@pytest.fixture
def page(browser, app, tmp_path, request):
    """A blank page. An error in it fails the test. After a failure, `tmp_path` has its picture."""
    context = browser.new_context(
        viewport={"width": 1440, "height": 900},
        color_scheme="dark",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(PATIENCE_MS)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(f"{error}\n{error.stack}"))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    failures = request.session.testsfailed
    yield page
    if (errors or request.session.testsfailed > failures) and not page.is_closed():
        page.screenshot(path=tmp_path / "page.png")
    context.close()
    assert [error for error in errors if not error.startswith(HANDLED)] == []


@pytest.fixture
def open_ui(app, page):
    """Call it to open the UI through a new link. It returns the `Screen`."""

    def open_ui():
        page.goto("about:blank")
        page.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
        screen = Screen(page)
        expect(screen.sidebar).to_be_visible()
        return screen

    return open_ui
