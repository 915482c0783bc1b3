"""The keys of actions, and those that the user gives them."""

from playwright.sync_api import expect

from tests.support.agents import show
from tests.support.waiting import until


def keys(app):
    return app.call("config.get", key="settings.keys")["value"]


def test_keys_that_were_stored_by_title_still_work_and_are_stored_by_id(app, page, open_ui):
    by_title = {"Light theme": "Mod+Shift+KeyR", "Set-up, Run and check commands…": "Mod+KeyU"}
    app.call("config.set", key="settings.keys", value=by_title | {"New chat": ""})
    app.project()
    screen = open_ui()
    page.keyboard.press("ControlOrMeta+Shift+R")  # It is also another action's own key.
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    page.keyboard.press("ControlOrMeta+/")
    screen.dialog.get_by_role("button", name="Dark theme").click()
    page.keyboard.press("ControlOrMeta+Shift+Y")
    expect(screen.dialog.get_by_role("button", name="Dark theme")).to_contain_text("Y")
    assert keys(app) == {
        "light-theme": "Mod+Shift+KeyR",
        "set-up-run-and-check-commands": "Mod+KeyU",
        "new-chat": "",
        "dark-theme": "Mod+Shift+KeyY",
    }


def test_a_key_that_is_in_use_is_not_taken_unasked(app, page, open_ui):
    app.project()
    screen = open_ui()
    page.keyboard.press("ControlOrMeta+/")
    status, light = (
        screen.dialog.get_by_role("status"),
        screen.dialog.get_by_role("button", name="Light theme"),
    )
    light.click()
    for _ in range(2):
        page.keyboard.press("Control+Shift+C")
        expect(status).to_contain_text("terminal's Copy")
    page.keyboard.press("ControlOrMeta+G")
    expect(status).to_contain_text("Show changes")
    assert keys(app) == {}
    page.keyboard.press("ControlOrMeta+G")
    expect(light).to_contain_text("G")
    assert keys(app) == {"show-changes": "", "light-theme": "Mod+KeyG"}


def test_a_terminal_that_has_ended_is_restarted_by_a_key(app, page, open_ui):
    id = app.chat(shell=True)
    screen = open_ui()
    expect(screen.terminal).to_contain_text("shop")
    screen.type_in_terminal("exit\n")
    expect(screen.main).to_contain_text("The shell has ended")
    page.keyboard.press("ControlOrMeta+Shift+R")
    expect(screen.main).not_to_contain_text("The shell has ended")
    until(lambda: show(app, id)["pid"])
