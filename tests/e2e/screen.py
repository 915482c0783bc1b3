"""The parts of the page, found as a person or a screen reader would find them."""

import json
import re

from playwright.sync_api import expect

from tests.support.waiting import until


def tool(name, **arguments):
    """A directive that makes the scripted model call a tool."""
    return f" %%tool {name} {json.dumps(arguments)} "


def until_saved(app, value):
    """The page saves a moment after each change, and in order."""
    until(lambda: value in app.call("ui.load")["values"].values())


class Screen:
    def __init__(self, page):
        self.page = page
        self.sidebar = page.get_by_role("complementary", name="Sidebar")
        self.inbox = page.get_by_role("region", name="Needs you", exact=True)
        self.main = page.get_by_role("main")
        self.title = page.locator(".view-header .place")
        self.chat = page.get_by_role("region", name="Conversation")
        self.composer = page.get_by_role("textbox", name="Message")
        self.panel = page.get_by_role("complementary", name="Side panel")
        self.terminal = page.locator(".xterm-rows")
        self.terminal_input = page.locator(".xterm-helper-textarea")
        self.dialog = page.get_by_role("dialog")
        self.status = page.get_by_role("contentinfo")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def row(self, branch):
        rows = self.sidebar.get_by_role("navigation").get_by_role("button")
        return rows.filter(has=self.page.get_by_title(branch, exact=True))

    def unfold_inbox(self):
        """Finished and failed turns are one line until then."""
        self.inbox.get_by_role("button", expanded=False).first.click()

    def tab(self, name):
        return self.main.get_by_role("tab", name=re.compile(f"{re.escape(name)}$"))

    def go_to(self, branch):
        self.row(branch).click()
        expect(self.title).to_have_text(branch)

    def submit_task(self, prompt, branch=""):
        self.button("New task", self.sidebar).click()
        self.dialog.get_by_label("Prompt").fill(prompt)
        self.dialog.get_by_label("Branch").fill(branch)
        self.button("Start task").click()

    def start_task(self, prompt, branch):
        self.submit_task(prompt, branch)
        expect(self.title).to_have_text(branch)

    def send(self, text, key="Enter"):
        self.composer.fill(text)
        self.composer.press(key)
        expect(self.composer).not_to_contain_text(text)

    def type_in_terminal(self, text):
        expect(self.terminal_input).to_be_focused()
        self.page.keyboard.type(text)

    def run(self, action):
        """Through the palette, which does not open over a dialog."""
        expect(self.dialog).to_have_count(0)
        self.page.keyboard.press("ControlOrMeta+K")
        self.dialog.get_by_role("combobox").fill(action)
        expect(self.dialog.get_by_role("option", selected=True)).to_contain_text(action)
        self.page.keyboard.press("Enter")

    def reply(self, text):
        """Text that the agent wrote, as opposed to the prompt that scripted it."""
        return self.chat.locator(".markdown").filter(has_text=text)

    def wait_until_idle(self):
        expect(self.status.get_by_role("status")).to_have_text("All idle")
