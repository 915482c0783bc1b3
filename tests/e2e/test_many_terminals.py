from playwright.sync_api import expect

from tests.support.agents import until_shown


def test_a_pane_that_turns_to_another_session_keeps_nothing_of_the_last(app, open_ui):
    names = ["one", "two", "three", "four", "five"]
    ids = {name: app.chat(shell=True, name=name) for name in names}
    screen = open_ui()
    for visit in ("first", "second"):
        for name in names:
            screen.tab(name).click()
            expect(screen.terminal).to_contain_text(f"first-{name}." if visit == "second" else "")
            screen.page.locator(".xterm-screen").click()
            screen.page.keyboard.type(f"printf '%s-%s.\\n' {visit} {name}\n")
            expect(screen.terminal).to_contain_text(f"{visit}-{name}.")
            shown = screen.terminal.inner_text()
            assert [other for other in names if f"-{other}." in shown] == [name]
    for name, id in ids.items():
        until_shown(app, id, f"second-{name}.")
    theme_sheets = screen.page.locator("style").evaluate_all(
        "(sheets) => sheets.filter((each) => each.textContent.includes('xterm-fg-255')).length"
    )
    assert theme_sheets == 3
