from playwright.sync_api import expect

from tests.support.agents import StandIn, ccmanager_config, stand_in, until_shown
from tests.support.waiting import until

RED = "rgb(255, 0, 0)"


def test_a_pane_that_turns_to_another_session_keeps_nothing_of_the_last(app, open_ui):
    names = ["one", "two", "three", "four", "five"]
    ids = {name: app.chat(shell=True, name=name) for name in names}
    screen = open_ui()
    screen.tab("one").click()
    screen.page.locator(".xterm-screen").click()
    screen.page.keyboard.type("printf '\\033]10;#ff0000\\007'\n")
    expect(screen.terminal).to_have_css("color", RED)
    for visit in ("first", "second"):
        for name in names:
            screen.tab(name).click()
            expect(screen.terminal).to_contain_text(f"first-{name}." if visit == "second" else "")
            screen.page.locator(".xterm-screen").click()
            screen.page.keyboard.type(f"printf '%s-%s.\\n' {visit} {name}\n")
            expect(screen.terminal).to_contain_text(f"{visit}-{name}.")
            shown = screen.terminal.inner_text()
            assert [other for other in names if f"-{other}." in shown] == [name]
            if name != "one":
                expect(screen.terminal).not_to_have_css("color", RED)
    for name, id in ids.items():
        until_shown(app, id, f"second-{name}.")
    theme_sheets = screen.page.locator("style").evaluate_all(
        "(sheets) => sheets.filter((each) => each.textContent.includes('xterm-fg-255')).length"
    )
    assert theme_sheets == 3


def test_a_macs_keys_move_by_word_and_by_line(app, page, open_ui):
    ccmanager_config(app, commandPresets={"presets": [stand_in()]})
    agent = StandIn(app, app.chat(agent="stand-in"))
    page.add_init_script("Object.defineProperty(navigator, 'userAgent', {value: 'Macintosh'})")
    screen = open_ui()
    agent.print("Ready")
    expect(screen.terminal).to_contain_text("Ready")
    page.locator(".xterm-screen").click()
    for key in ("Alt+ArrowLeft", "Alt+ArrowRight", "Meta+ArrowLeft", "Meta+Backspace", "ArrowLeft"):
        page.keyboard.press(key)
    until(lambda: agent.keys() == b"\x1bb\x1bf\x01\x15\x1b[D")
