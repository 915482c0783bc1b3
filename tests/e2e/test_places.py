"""What a person is reading, or waiting for, stays in sight."""

import pytest
from playwright.sync_api import expect

from autosteer.sessions.chat.conversation import PAGE_ITEMS
from tests.e2e.screen import tool
from tests.support.agents import StandIn, answer, ccmanager_config, stand_in
from tests.support.waiting import until


def paragraphs(count, word="Filler"):
    return "\n\n".join(f"{word} number {number}." for number in range(count))


@pytest.mark.parametrize("line", [900, 100])
@pytest.mark.in_ci(900)
def test_a_scrolled_terminal_keeps_its_first_line_through_a_resize(app, page, open_ui, line):
    ccmanager_config(app, commandPresets={"presets": [stand_in()]})
    agent = StandIn(app, app.chat(agent="stand-in"))
    screen = open_ui()
    expect(screen.terminal_input).to_be_focused()
    agent.print("".join(f"line {number} {'.' * 70}\n" for number in range(1000)))
    expect(screen.terminal).to_contain_text("line 999 ")
    page.keyboard.press("Control+Shift+F")
    page.get_by_label("Find in terminal").fill(f"line {line} ")
    expect(screen.terminal).to_contain_text(f"line {line} ")
    rows = screen.terminal.locator("> div")
    first, count = rows.first.inner_text().partition(".")[0], rows.count()

    page.set_viewport_size({"width": 900, "height": 600})
    expect(rows).not_to_have_count(count)
    expect(rows.nth(1)).not_to_contain_text("line")  # The lines wrap now.
    expect(rows.first).to_contain_text(first)


@pytest.mark.parametrize("tab", ["Long", "Changes"])
def test_a_search_shows_the_words_that_it_found_in_a_long_reply(app, page, open_ui, tab):
    app.api.scripts["Report"] = f"%%text {paragraphs(30)}\n\nThe walrus.\n\n{paragraphs(150)}"
    app.wait(app.chat("Report", name="Long"))
    screen = open_ui()
    screen.tab(tab).click()
    screen.run("Search conversations")
    screen.dialog.get_by_role("combobox").fill("WALRUS")
    screen.dialog.get_by_role("option", name="walrus").click()
    expect(screen.chat.get_by_text("The walrus.")).to_be_in_viewport()


def test_a_chat_opens_where_it_was_being_read_after_a_reload(app, page, open_ui):
    app.api.scripts["Report"] = f"%%text {paragraphs(100)}"
    app.wait(app.chat("Report"))
    screen = open_ui()
    expect(screen.chat.get_by_text("Filler number 99.")).to_be_in_viewport()
    middle = screen.chat.get_by_text("Filler number 40.")
    middle.evaluate("(line) => line.scrollIntoView({ block: 'center' })")
    expect(screen.button("Latest")).to_be_visible()
    page.reload()
    expect(middle).to_be_in_viewport()
    expect(screen.button("Latest")).to_be_visible()


def test_a_queued_message_stays_in_sight_under_a_growing_reply(app, page, open_ui):
    ask = tool("Bash", command="touch a")
    app.api.scripts["Work"] = f"{ask} %%text {paragraphs(80)} {tool('Bash', command='touch b')}"
    id = app.chat("Work")
    screen = open_ui()
    expect(screen.button("Allow", screen.chat)).to_be_visible()
    screen.send("Afterwards", "Alt+Enter")
    until(lambda: len(app.items(id, "prompt")) == 2)
    screen.button("Allow", screen.chat).click()
    expect(screen.chat.locator(".request-card", has_text="touch b")).to_be_in_viewport()
    expect(screen.main.get_by_text("Afterwards")).to_be_in_viewport()


def test_a_queued_message_is_shown_however_much_has_come_since(app, open_ui):
    steps = "".join(f" %%text Step {number}" for number in range(PAGE_ITEMS + 5))
    ask = tool("Bash", command="touch a")
    app.api.scripts["Work"] = ask + steps + tool("Bash", command="touch b")
    id = app.chat("Work")
    waiting = app.wait(id, "waiting")
    app.call("chat.send", id=id, text="Afterwards", later=True)
    assert answer(app, waiting)["request"]["text"] == "touch b"
    screen = open_ui()
    expect(screen.main.get_by_text("Afterwards")).to_be_in_viewport()
    screen.button("Take back").click()
    expect(screen.button("Take back")).to_be_hidden()
