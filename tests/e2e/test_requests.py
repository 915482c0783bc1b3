"""Requests, trust and settings in the window: an answer reaches what was on show."""

import json

from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.agents import show, stand_in
from tests.support.repos import commit, write
from tests.support.waiting import until

ALLOW = "ControlOrMeta+Shift+Enter"


def test_the_key_answers_the_request_in_focus_which_alone_shows_it(app, page, open_ui):
    right = app.chat(tool("Bash", command="touch right"), name="Right")
    left = app.chat(tool("Bash", command="touch left"), name="Left")
    screen = open_ui()
    screen.tab("Right").click()
    screen.run("Show side by side")
    screen.tab("Left").click()
    beside, cards = page.get_by_label("Second session"), page.locator(".request-card")
    expect(cards).to_have_count(2)
    expect(cards.filter(has=page.locator("kbd"))).to_contain_text(["touch left"])

    beside.get_by_role("textbox", name="Message").click()
    expect(cards.filter(has=page.locator("kbd"))).to_contain_text(["touch right"])
    expect(cards.locator("kbd")).to_have_count(1)
    page.keyboard.press(ALLOW)
    app.wait(right, "idle")
    page.keyboard.press(ALLOW)
    expect(cards.locator("kbd")).to_have_count(0)
    assert (app.repo / "right").exists() and show(app, left)["state"] == "waiting"


def test_a_request_shows_every_line_that_it_would_change(app, open_ui):
    write(app.repo, {"a.txt": "one cat\n" + "same\n" * 10 + "two cat\n"})
    file = str(app.repo / "a.txt")
    edit = tool("Edit", file_path=file, old_string="cat", new_string="dog", replace_all=True)
    app.chat(tool("Read", file_path=file) + edit + tool("Write", file_path=file, content="new\n"))
    screen = open_ui()
    card = screen.main.locator(".request-card")
    for place in (card, screen.inbox):
        expect(place).to_contain_text("one dog")
        expect(place).to_contain_text("two dog")
    screen.button("Allow", card).click()
    expect(card).to_contain_text("new")
    expect(card).to_contain_text("two dog")


def test_a_chat_shows_its_trust_question_and_keeps_the_prompt(app, open_ui):
    app.wait(app.chat("one"))
    screen = open_ui()
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "echo from-the-team"}]}]}
    commit(app.repo, {".claude/settings.json": json.dumps({"hooks": hooks})})
    screen.send("two")
    expect(screen.main.locator(".request-card")).to_contain_text("echo from-the-team")
    screen.button("Trust and continue", screen.main).click()
    expect(screen.reply("echo: two")).to_be_visible()


def test_the_set_up_dialog_saves_only_what_was_changed(app, open_ui):
    team = {"project": {"setupCommand": "make deps", "checkCommand": "make verify"}}
    commit(app.repo, {".ccmanager.json": json.dumps(team), "go.mod": ""})
    app.cli("project", "trust", "--yes")
    screen = open_ui()
    screen.run("Set-up, Run")
    screen.dialog.get_by_label("Set-up command").fill("")
    team["project"]["checkCommand"] = "make newer"
    commit(app.repo, {".ccmanager.json": json.dumps(team)})
    screen.button("Save").click()
    expect(screen.dialog).to_be_hidden()
    saved = json.loads(app.home.settings.read_text())["projects"][str(app.repo)]
    assert saved == {"project": {"setupCommand": ""}}


def test_resetting_a_setting_can_be_undone(app, page, open_ui):
    key = "commandPresets.presets"
    app.call("config.set", key=key, value=[stand_in("mine"), stand_in("other")])
    before = app.call("config.get", key=key)["value"]
    app.project()
    screen = open_ui()
    page.keyboard.press("ControlOrMeta+,")
    screen.button("Agents", screen.main).click()
    screen.button("Reset", page.get_by_label("Setting: Presets")).click()
    until(lambda: app.call("config.get", key=key)["origin"] == "default")
    screen.button("Undo").click()
    until(lambda: app.call("config.get", key=key)["value"] == before)
    expect(screen.button("Edit Other")).to_be_visible()
