"""Keys that are meant for the app do not reach the program in a terminal."""

from playwright.sync_api import expect

from tests.support.agents import StandIn, ccmanager_config, stand_in
from tests.support.waiting import until


def test_no_key_of_the_app_answers_a_dialog(app, page, open_ui):
    ccmanager_config(app, commandPresets={"presets": [stand_in(detectionStrategy="gemini")]})
    id = app.chat(agent="stand-in")
    agent = StandIn(app, id)
    agent.draw("gemini-permission")
    screen = open_ui()
    expect(screen.button("Allow", screen.inbox)).to_be_visible()
    expect(screen.terminal_input).to_be_focused()
    for key in ("J", "J", "BracketLeft", "BracketRight", "Shift+Enter", "Shift+D", "Enter"):
        page.keyboard.press(f"Control+{key}")
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Control+K")
    expect(screen.dialog).to_be_visible()
    page.keyboard.press("Escape")
    screen.type_in_terminal("x")
    assert until(agent.keys) == b"x"

    agent.draw("gemini-permission-long")
    expect(screen.button("Open terminal", screen.inbox)).to_be_visible()
    page.keyboard.press("Control+O")  # The dialog names it, to show the rest.
    agent.draw("gemini-idle")
    expect(screen.button("Open terminal", screen.inbox)).to_be_hidden()
    page.keyboard.press("Control+J")
    page.keyboard.press("Control+K")
    until(lambda: agent.keys() == b"x\x0f\n\x0b")


def test_a_key_that_led_into_a_terminal_leads_on_when_pressed_again(app, page, open_ui):
    ccmanager_config(app, commandPresets={"presets": [stand_in()]})
    agent = StandIn(app, app.chat(agent="stand-in"))
    app.chat(name="Notes")
    screen = open_ui()
    screen.tab("Notes").click()
    screen.composer.click()
    page.keyboard.press("Control+BracketLeft")
    expect(screen.terminal_input).to_be_focused()
    page.keyboard.press("Control+BracketLeft")
    expect(screen.tab("Changes")).to_have_attribute("aria-selected", "true")
    assert agent.keys() == b""


def test_find_takes_the_focus_each_time(app, page, open_ui):
    app.chat(shell=True)
    screen = open_ui()
    field = page.get_by_label("Find in terminal")
    expect(screen.terminal_input).to_be_focused()
    for text in ("first", "second"):
        page.locator(".xterm-screen").click()
        page.keyboard.press("Control+Shift+F")
        expect(field).to_be_focused()
        page.keyboard.type(text)
        expect(field).to_have_value(text)
    page.keyboard.press("Control+Shift+F")
    expect(field).to_be_focused()
    page.locator(".xterm-screen").click(button="right")
    page.get_by_role("menuitem", name="Find").click()
    expect(page.get_by_role("menu")).to_be_hidden()
    expect(field).to_be_focused()
