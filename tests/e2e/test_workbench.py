"""Tabs, panels, usage, shortcuts, help and the import, in the page."""

import re
import sys

from playwright.sync_api import expect

from tests.e2e.screen import tool, until_saved
from tests.support import mcp_servers
from tests.support.electron import leave_electron_files
from tests.support.waiting import until


def tabs(screen):
    return screen.main.locator(".session-tabs").get_by_role("tab")


def test_tabs_keep_their_order_and_selection_and_come_back(app, page, open_ui):
    ids = [app.chat(name=f"Chat {number}") for number in range(12)]
    app.say(ids[1], "Hello")
    screen = open_ui()
    expect(tabs(screen)).to_have_count(12)
    screen.tab("Chat 2").drag_to(screen.tab("Chat 0"))
    screen.tab("Chat 0").dblclick()
    screen.dialog.get_by_role("textbox").fill("Renamed")
    page.keyboard.press("Enter")
    expect(screen.tab("Renamed")).to_be_visible()
    screen.run("Move tab right")
    screen.tab("Chat 1").click()
    screen.panel.get_by_role("tab", name="Status").click()
    screen.button("Open as a tab").click()
    expect(screen.main.get_by_text(ids[1])).to_be_visible()
    until_saved(app, f"status:{ids[1]}")
    page.goto("about:blank")
    app.stop()

    screen = open_ui()
    expect(screen.tab("Status: Chat 1")).to_have_attribute("aria-selected", "true")
    assert [name.strip() for name in tabs(screen).all_inner_texts()[:3]] == [
        "Chat 2",
        "Chat 1",
        "Renamed",
    ]
    tabs(screen).nth(1).click()
    screen.button("Close Chat 1").click()
    screen.button("Close session").click()
    expect(screen.tab("Renamed")).to_have_attribute("aria-selected", "true")
    expect(tabs(screen)).to_have_count(11)
    screen.run("Earlier conversations")
    screen.dialog.get_by_role("option", name="Chat 1").click()
    expect(screen.reply("echo: Hello")).to_be_visible()

    screen.run("Show side by side")
    second = page.get_by_role("complementary", name="Second session")
    expect(second).to_contain_text("echo: Hello")
    screen.main.get_by_role("textbox", name="Message").press_sequentially("Left\n")
    second.get_by_role("textbox", name="Message").press_sequentially("Right\n")
    expect(screen.main).to_contain_text("echo: Left")
    expect(second).to_contain_text("echo: Right")


def test_status_trace_usage_and_hibernation(app, page, open_ui):
    app.call("config.set", key="settings.hibernateAfter", value=0.2)
    id = app.chat(
        '%%usage {"input": 100000, "output": 2000} %%text Counted', model="claude-sonnet-4-6"
    )
    app.wait(id)
    until(lambda: app.call("session.show", id=id)["pid"] is None)
    screen = open_ui()
    expect(screen.status).to_contain_text("Today $0.33")
    screen.run("Show status")
    expect(screen.panel).to_contain_text(re.compile(r"10\d\.\dk of 200.0k tokens"))
    expect(screen.panel).to_contain_text("Hibernating")
    screen.panel.get_by_label("Extra directory").fill("/no/such")
    screen.button("Add").click()
    expect(screen.panel.get_by_role("alert")).to_contain_text("no folder /no/such")
    screen.panel.get_by_label("Extra directory").fill(str(app.bin))
    screen.button("Add").click()
    expect(screen.button(f"Remove {app.bin}")).to_be_visible()
    screen.panel.get_by_label("Most turns").select_option("10")
    until(lambda: app.call("session.show", id=id)["chat"]["max_turns"] == 10)

    screen.run("Show trace")
    screen.send(tool("Bash", command="true") * 11)
    expect(screen.chat.get_by_text("limit of turns")).to_be_visible()
    assert str(app.bin) in app.last_request()
    screen.panel.get_by_label("Search the trace").fill("ERROR_max_turns")
    screen.panel.get_by_role("button", name="result error_max_turns").click()
    expect(screen.panel.get_by_text("is_error: true")).to_be_visible()
    screen.button("Show its exchange").click()
    expect(
        screen.panel.get_by_role("button", name="result error_max").get_by_text("+")
    ).to_be_visible()

    screen.run("Usage")
    expect(screen.main.get_by_role("img", name="Cost by day")).to_be_visible()
    for table, name in {
        "project": "shop",
        "worktree": "main",
        "model": "claude-sonnet-4-6",
    }.items():
        row = screen.main.get_by_role("table", name=f"By {table}").get_by_role("row", name=name)
        expect(row).to_contain_text("$0.33")


def test_mcp_servers_are_listed_toggled_and_signed_in_to_without_showing_secrets(
    app, page, open_ui
):
    secrets, received = ["stdio-secret-1234", "query-secret-1234", mcp_servers.ACCESS_TOKEN], []
    page.on("response", lambda reply: "/api/mcp" in reply.url and received.append(reply))
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda text: received.append(text))
    )
    with mcp_servers.ProtectedServer() as protected:
        servers = {
            "local": {
                "command": sys.executable,
                "args": [mcp_servers.__file__],
                "env": {"X": secrets[0]},
            },
            "broken": {"command": "/no/such/server", "args": ["--token", secrets[1]]},
            "guarded": {"type": "http", "url": f"{protected.url}/mcp"},
        }
        app.set_claude_state(mcpServers=servers)
        id = app.chat()
        screen = open_ui()
        screen.run("Show MCP servers")
        screen.button("Connect its servers").click()
        local, broken, guarded = (screen.panel.get_by_role("region", name=name) for name in servers)
        expect(local).to_contain_text("1 tool")
        expect(broken).to_contain_text("Failed")
        screen.button("Reconnect", broken).click()
        expect(broken.get_by_role("alert")).to_be_visible()
        screen.button("Disable", local).click()
        screen.button("Enable", local).click()
        expect(local).to_contain_text("Connected")

        screen.button("Sign in", guarded).click()
        expect(guarded).to_contain_text("Connected")
        page.bring_to_front()
        screen.send(tool("mcp__guarded__greet"))
        screen.button("Allow", screen.chat).click()
        expect(screen.reply("Hello from MCP")).to_be_visible()
        screen.button("Sign out", guarded).click()
        expect(guarded).to_contain_text("Needs sign-in")

    seen = "".join(each if isinstance(each, str) else each.text() for each in received)
    seen += app.log() + app.cli("trace", id).stdout
    assert "greet" in seen
    assert [secret for secret in secrets if secret in seen] == []


def test_imported_tabs_shortcuts_fonts_and_help(app, page, open_ui):
    leave_electron_files(app)
    screen = open_ui()
    expect(page.get_by_text("Imported 4 chats")).to_be_visible()
    screen.go_to("feat/badge")
    expect(tabs(screen)).to_have_text(["Calm River", "Badge tests", "Pruned"])
    expect(screen.reply("echo: The walrus")).to_have_css("font-size", "16px")

    page.keyboard.press("ControlOrMeta+/")
    screen.dialog.get_by_role("button", name="Light theme").click()
    page.keyboard.press("ControlOrMeta+Shift+Y")
    expect(screen.dialog.get_by_role("button", name="Light theme")).to_contain_text("Y")
    page.keyboard.press("Escape")
    expect(screen.dialog).to_be_hidden()
    page.keyboard.press("ControlOrMeta+Shift+Y")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")

    for entry, shown in {
        "Manual": "4. Merge it",
        "Logs": "is starting",
        "Report a bug": "ok git",
    }.items():
        screen.button("Help").click()
        page.get_by_role("menuitem", name=entry).click()
        expect(screen.dialog).to_contain_text(shown)
        if entry == "Manual":
            screen.button("Merging", screen.dialog.get_by_role("navigation")).click()
            screen.button("check", screen.dialog.get_by_role("article")).click()
            expect(screen.dialog.get_by_role("heading", name="Checks")).to_be_in_viewport()
        page.keyboard.press("Escape")
