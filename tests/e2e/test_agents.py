"""Agent terminals, the inbox, the board and the settings screens, in Chromium."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.screen import tool, until_saved
from tests.support.agents import StandIn, ccmanager_config, prepare_claude, show, stand_in
from tests.support.waiting import until

# What WebKit's Korean input method sends for each key, with no composition events.
TYPE_HANGUL = """(steps) => {
  const area = document.activeElement;
  for (const step of steps) {
    for (const [at, data] of [...step.replace("+", "")].entries()) {
      const replaces = at === 0 && !step.startsWith("+");
      area.value = (replaces ? area.value.slice(0, -1) : area.value) + data;
      const inputType = replaces ? "insertReplacementText" : "insertText";
      const about = { inputType, data, bubbles: true, composed: true };
      area.dispatchEvent(new InputEvent("input", about));
    }
    for (const type of ["keydown", "keyup"])
      area.dispatchEvent(new KeyboardEvent(type, { keyCode: 229, bubbles: true }));
  }
}"""
DROP = """(pane) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File(["pixels"], "my shot.png", { type: "image/png" }));
  pane.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_claude_in_a_terminal_is_answered_from_the_inbox(app, page, open_ui):
    prepare_claude(app)
    app.project()
    screen = open_ui()
    expect(screen.composer).to_be_focused()
    screen.button("New session").click()
    page.get_by_role("menuitem", name="Claude Code terminal").click()
    expect(screen.terminal).to_contain_text("? for shortcuts")
    screen.type_in_terminal("one")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("two")
    expect(screen.terminal).to_contain_text("two")
    page.keyboard.press("Enter")
    expect(screen.terminal).to_contain_text("echo: one")
    assert json.dumps("one\ntwo") in app.last_request()

    cart = app.task(
        tool("Bash", command="npm install decimal.js"), branch="fix/cart", agent="claude"
    )
    card = screen.inbox.get_by_role("article", name="fix/cart")
    expect(card).to_contain_text("npm install decimal.js")
    expect(page).to_have_title(re.compile(r"^\(1\) "))
    screen.button("More answers", card).click()
    expect(page.get_by_role("menuitem", name="Always allow")).to_contain_text("npm install")
    page.get_by_role("menuitem", name="Deny with a reason").click()
    card.get_by_role("textbox").fill("Use integers")
    page.keyboard.press("Enter")
    screen.unfold_inbox()
    expect(card).to_contain_text("done: Use integers")
    card.get_by_label("Reply").fill("Thanks")
    page.keyboard.press("Enter")
    expect(card).to_contain_text("echo: Thanks")

    screen.button("Tasks").click()
    expect(screen.main.get_by_role("article")).to_have_count(1)
    expect(screen.main.get_by_role("region", name="Sessions outside tasks")).to_be_visible()
    page.get_by_label("Search tasks and sessions").fill("nothing like it")
    screen.button("Show all").click()
    page.get_by_label("Search tasks and sessions").fill("CART")
    expect(screen.main.locator(".session-row")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(screen.title).to_have_text("fix/cart")
    expect(screen.inbox).to_be_hidden()

    until_saved(app, cart["worktree_id"])
    screen.button("Show as a chat").click()
    expect(screen.reply("echo: Thanks")).to_be_visible()
    screen.go_to("main")
    until_saved(app, app.main_worktree()["id"])
    app.stop()
    screen = open_ui()
    until(lambda: any(s["pid"] and s["kind"] == "terminal" for s in app.call("session.list")))
    expect(screen.terminal).to_contain_text("echo: one")


def test_a_terminal_gets_exactly_what_is_typed_dropped_or_pasted(app, page, open_ui):
    ccmanager_config(app, commandPresets={"presets": [stand_in()]})
    id = app.chat(agent="stand-in")
    agent = StandIn(app, id)
    other = app.call("worktree.new", project_id=app.project()["id"], branch="other")
    screen = open_ui()
    agent.print("\x1b[?1049h\x1b[?1000h\x1b[?1006h\x1b[5;3H한글 half typed")
    expect(screen.terminal).to_contain_text("half typed")
    before = screen.terminal.inner_text()
    for _ in range(10):
        screen.go_to("main")
        screen.go_to("other")
    until_saved(app, other["id"])
    screen.go_to("main")
    until_saved(app, app.main_worktree()["id"])
    page.reload()
    expect(screen.terminal).to_contain_text("half typed")
    assert (screen.terminal.inner_text(), agent.keys()) == (before, b"")

    steps = ["+ㅇ", "아", "안", "+ㄴ", "녀", "녕", "+ㅎ", "하", "핫", "하세", "셍", "세요"]
    expect(screen.terminal_input).to_be_focused()
    page.evaluate(TYPE_HANGUL, steps)
    page.keyboard.type(" ok")
    until(lambda: agent.keys().decode() == "안녕하세요 ok")

    page.locator(".terminal-pane").evaluate(DROP)
    dropped = until(lambda: agent.keys().partition(b"\x1b[200~")[2].partition(b" \x1b[201~")[0])
    assert Path(dropped.decode()).read_text() == "pixels"

    long = "0123456789" * 200_000
    page.evaluate("(text) => navigator.clipboard.writeText(text)", long)
    page.keyboard.press("Control+Shift+V")
    until(lambda: agent.keys().endswith(f"\x1b[200~{long}\x1b[201~".encode()))
    page.locator(".xterm-screen").click(position={"x": 2, "y": 2})
    until(lambda: agent.keys().endswith(b"\x1b[<0;1;1M\x1b[<0;1;1m"))

    app.call("config.set", key="terminal.fontSize", value=18)
    expect(screen.terminal).to_have_css("font-size", "18px")
    assert show(app, id)["pid"]


def test_settings_show_their_origin_and_are_saved_where_the_user_says(app, page, open_ui):
    theirs = ccmanager_config(app, autoApproval={"timeout": 30})
    before = theirs.read_bytes()
    app.project()
    screen = open_ui()
    page.keyboard.press("ControlOrMeta+,")

    def section(name):
        screen.button(name, page.get_by_role("navigation", name="Sections")).click()

    def setting(title):
        return page.get_by_role("group", name=f"Setting: {title}", exact=True)

    def enter(title, text):
        setting(title).get_by_role("textbox").fill(text)
        page.keyboard.press("Enter")

    section("Auto-approval")
    expect(setting("Time limit")).to_contain_text("CCManager")
    enter("Time limit", "soon")
    expect(setting("Time limit").get_by_role("alert")).to_contain_text("valid number")
    enter("Time limit", "45")
    expect(setting("Time limit")).to_contain_text("Your settings")
    screen.button("Reset", setting("Time limit")).click()
    expect(setting("Time limit").get_by_role("textbox")).to_have_value("30")

    section("Agents")
    screen.button("Add a preset").click()
    for label, text in {"Name": "Brief", "Command": "claude", "Arguments": "-n 'a b'"}.items():
        screen.dialog.get_by_label(label, exact=True).fill(text)
    screen.button("Save").click()
    expect(setting("Presets")).to_contain_text("Brief")
    assert app.json("config", "get", "commandPresets.presets")[0]["args"] == ["-n", "a b"]

    screen.button("Settings for: All projects").click()
    page.get_by_role("menuitemradio", name="shop").click()
    section("Status hooks")
    enter("Idle", "echo done")
    expect(setting("Idle")).to_contain_text("This project")
    screen.button("Share in .ccmanager.json").click()
    expect(setting("Idle").locator(".origin")).to_have_text(".ccmanager.json")
    hook = {"command": "echo done", "enabled": True}
    assert json.loads((app.repo / ".ccmanager.json").read_text()) == {"statusHooks": {"idle": hook}}
    assert theirs.read_bytes() == before

    # Whoever types a command and turns its switch on gets both, however slow the click is.
    setting("Busy").get_by_role("textbox").fill("echo done")
    setting("Busy").get_by_role("switch").click()
    setting("Waiting").get_by_role("textbox").fill("echo done")
    setting("Waiting").get_by_role("switch").hover()
    page.mouse.down()
    expect(setting("Waiting").get_by_role("textbox")).to_be_focused()
    page.mouse.up()
    for title in ("Busy", "Waiting"):
        expect(setting(title).get_by_role("switch")).to_be_checked()
    hooks = app.json("config", "get", "statusHooks")
    assert hooks["busy"] == hooks["waiting_input"] == hook
