"""The page in Chromium, with a bridge that hands it tokens as the native window's does."""

import re

from playwright.sync_api import expect

from tests.e2e.screen import Screen

BRANCH = re.compile(r"^(task|slow)-[\w-]+$")
BRIDGE = """
window.pywebview = { api: { connect: () => window.connect(), set_attention: async () => ({}) } };
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...values) {
    super(...values);
    sockets.push(this);
  }
};
"""


class Window:
    def __init__(self, app, browser):
        self.app, self.browser, self.errors = app, browser, []
        self.open()

    def open(self):
        self.page = self.browser.new_page(viewport={"width": 1000, "height": 800})
        self.page.on("pageerror", lambda error: self.errors.append(f"{error!r}\n{error.stack}"))
        self.page.expose_function("connect", lambda: {"value": self.app.call("client.token")})
        self.page.add_init_script(BRIDGE)
        self.page.goto(f"{self.app.client.url}/?window")

    def drop_sockets(self):
        self.page.evaluate("sockets.splice(0).forEach((socket) => socket.close())")

    def expect_to_show(self, worktrees, session):
        """These worktrees and no others, and a change that is made only now."""
        screen = Screen(self.page)
        for worktree in worktrees:
            expect(screen.row(worktree["branch"])).to_have_count(1, timeout=30_000)
        rows = screen.sidebar.get_by_role("navigation").get_by_title(BRANCH)
        expect(rows).to_have_count(len(worktrees) - 1, timeout=30_000)
        if session:
            screen.row(session["branch"]).click()
            expect(screen.tab(session["name"])).to_be_visible(timeout=30_000)
        assert not self.errors, self.errors
