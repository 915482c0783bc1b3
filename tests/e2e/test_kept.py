"""What is typed or half filled in survives a switch, a reload and a lost server."""

import json

import pytest
from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.agents import StandIn, ccmanager_config, stand_in
from tests.support.waiting import until

OPTIONS = [{"label": label, "description": "Some"} for label in ("Users", "Groups")]
QUESTION = {"question": "Which?", "header": "Models", "options": OPTIONS, "multiSelect": True}


def stored(app):
    return json.dumps(app.call("ui.load")["values"])


def reload_once_stored(app, page, text):
    until(lambda: text in stored(app))
    page.reload()


def test_a_half_answered_question_is_kept_until_it_is_answered(app, page, open_ui):
    app.chat(tool("AskUserQuestion", questions=[QUESTION]), name="Asks")
    screen = open_ui()
    tick, other = screen.chat.get_by_label("Users"), screen.chat.get_by_label("Another answer")
    tick.check()
    other.fill("Roles")
    screen.tab("Changes").click()
    screen.tab("Asks").click()
    expect(other).to_have_value("Roles")
    reload_once_stored(app, page, "Roles")
    expect(tick).to_be_checked()
    screen.button("Answer", screen.chat).click()
    expect(screen.reply("Users, Roles")).to_be_visible()
    until(lambda: "Roles" not in stored(app))


def test_a_reply_to_a_plan_is_kept_and_the_key_that_denies_sends_it(app, page, open_ui):
    id = app.chat(tool("ExitPlanMode"), mode="plan", name="Plans")
    screen = open_ui()
    reason = screen.chat.get_by_label("Or say what to change")
    reason.fill("Use integers")
    screen.tab("Changes").click()
    screen.tab("Plans").click()
    expect(reason).to_have_value("Use integers")
    reason.press("ControlOrMeta+Shift+D")
    app.wait(id, "idle")
    assert "Use integers" in app.last_request()


def test_the_key_that_denies_sends_the_reason_that_was_typed(app, open_ui):
    id = app.chat(tool("Bash", command="touch a"))
    reason = open_ui().chat.get_by_label("Or say what to do instead")
    reason.fill("Use b")
    reason.press("ControlOrMeta+Shift+D")
    app.wait(id, "idle")
    assert "Use b" in app.last_request()


def test_a_first_chats_draft_keeps_its_tab_when_another_is_added(app, open_ui):
    app.project()
    screen = open_ui()
    screen.composer.fill("A long thought")
    screen.run("New shell")
    expect(screen.terminal_input).to_be_focused()
    screen.tab("Draft").click()
    expect(screen.composer).to_have_text("A long thought")
    screen.composer.press("Enter")
    expect(screen.reply("echo: A long thought")).to_be_visible()
    expect(screen.tab("Draft")).to_be_hidden()


def test_keys_for_a_disconnected_terminal_wait_until_the_person_sends_them(app, page, open_ui):
    ccmanager_config(app, commandPresets={"presets": [stand_in()]})
    agent = StandIn(app, app.chat(agent="stand-in"))
    # While `cut` is set, a terminal's socket is refused.
    page.add_init_script("""window.sockets = [];
      window.WebSocket = class extends WebSocket {
        constructor(url, protocols) {
          const isTerminal = url.includes("/ws/terminals/");
          super(url, isTerminal && window.cut ? [] : protocols);
          if (isTerminal) sockets.push(this);
        }
      }""")
    screen = open_ui()
    screen.type_in_terminal("a")
    until(lambda: agent.keys() == b"a")
    page.evaluate("cut = true; sockets.at(-1).close()")
    screen.type_in_terminal("make\n")
    expect(screen.main).to_contain_text("has not been sent")
    page.evaluate("cut = false")
    expect(screen.button("Send it")).to_be_enabled()
    screen.type_in_terminal("b")
    until(lambda: agent.keys() == b"ab")
    screen.button("Send it").click()
    until(lambda: agent.keys() == b"abmake\r")
    expect(screen.button("Send it")).to_be_hidden()


def test_a_draft_typed_without_a_server_outlasts_a_reload(app, page, open_ui):
    app.project()
    screen = open_ui()
    expect(screen.composer).to_be_focused()
    page.evaluate("() => { fetch = () => Promise.reject(new TypeError()) }")
    screen.composer.fill("Typed meanwhile")
    page.reload()
    expect(screen.composer).to_have_text("Typed meanwhile")


def test_keys_for_a_dialog_that_is_still_loading_reach_only_it(app, page, open_ui):
    app.project()
    held = []
    page.route("**/NewTaskDialog-*.js", lambda route: held.append(route))
    screen = open_ui()
    expect(screen.composer).to_be_focused()
    page.keyboard.press("ControlOrMeta+N")
    page.keyboard.type("Add a\n")
    until(lambda: page.evaluate("1") and held)
    held[0].continue_()
    prompt = screen.dialog.get_by_role("textbox").first
    expect(prompt).to_have_text("Add a")
    page.keyboard.type("total")
    until(lambda: r"Add a\ntotal" in stored(app))
    assert stored(app).count("Add") == 1
    assert app.call("session.list") == []


def test_enter_alone_for_a_loading_dialog_leaves_its_suggestion(app, page, open_ui):
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    (app.repo / "a.txt").write_text("a\n")
    app.project()
    held = []
    page.route("**/CommitDialog*.js", lambda route: held.append(route))
    screen = open_ui()
    screen.run("Commit")
    until(lambda: page.evaluate("1") and held)
    page.keyboard.press("Enter")
    held[0].continue_()
    expect(screen.dialog.get_by_label("Message")).to_have_value("Add a.txt")


def test_enter_before_a_suggestion_has_come_is_no_commit_message(app, page, open_ui):
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    (app.repo / "a.txt").write_text("a\n")
    app.project()
    held = []
    page.route("**/worktree.suggestMessage", lambda route: held.append(route), times=1)
    screen = open_ui()
    message = screen.dialog.get_by_label("Message")
    screen.run("Commit")
    until(lambda: page.evaluate("1") and held)
    message.press("Enter")
    held[0].continue_()
    expect(message).to_have_value("Add a.txt")

    message.fill(" ")
    expect(message).to_have_value(" ")
    page.keyboard.press("Escape")
    screen.run("Commit")
    expect(message).to_have_value("Add a.txt")


def open_settings(screen, section):
    screen.page.keyboard.press("ControlOrMeta+,")
    screen.button(section, screen.page.get_by_role("navigation", name="Sections")).click()


def test_a_setting_is_saved_or_kept_when_its_page_is_left_by_a_key(app, page, open_ui):
    app.project()
    screen = open_ui()
    open_settings(screen, "Auto-approval")
    field = page.get_by_role("textbox", name="Time limit")
    field.fill("45")
    page.keyboard.press("ControlOrMeta+G")
    expect(field).to_be_hidden()
    page.keyboard.press("ControlOrMeta+,")
    expect(field).to_have_value("45")
    until(lambda: app.call("config.get", key="autoApproval.timeout")["value"] == 45)

    field.fill("soon")
    page.keyboard.press("ControlOrMeta+G")
    expect(page.get_by_role("alert")).to_contain_text("valid number")
    page.keyboard.press("ControlOrMeta+,")
    expect(field).to_have_value("soon")
    expect(screen.main).to_contain_text("Not saved")


def test_a_refused_preset_stays_in_its_dialog(app, page, open_ui):
    app.project()
    screen = open_ui()
    open_settings(screen, "Agents")
    screen.button("Add a preset").click()
    screen.dialog.get_by_label("Name", exact=True).fill("Brief")
    screen.dialog.get_by_label("Command", exact=True).fill("claude")
    app.home.settings.write_text("{,")
    screen.button("Save").click()
    expect(screen.dialog.get_by_role("alert")).to_contain_text("settings.json")
    app.home.settings.write_text("{}")
    screen.button("Save").click()
    expect(page.get_by_label("Setting: Presets")).to_contain_text("Brief")


@pytest.mark.parametrize(
    ("action", "label"),
    [("New task", "Branch"), ("Set-up, Run", "Check command"), ("Report a bug", "What happened")],
)
@pytest.mark.in_ci("New task-Branch")
def test_a_dialog_that_is_closed_unfinished_opens_as_it_was_left(app, page, open_ui, action, label):
    app.project()
    screen = open_ui()
    screen.run(action)
    screen.dialog.get_by_label(label).fill("half-done")
    page.keyboard.press("Escape")
    screen.run(action)
    expect(screen.dialog.get_by_label(label)).to_have_value("half-done")
    reload_once_stored(app, page, "half-done")
    expect(screen.composer).to_be_focused()
    screen.run(action)
    expect(screen.dialog.get_by_label(label)).to_have_value("half-done")


def test_never_ask_is_not_kept_for_a_later_task(app, page, open_ui):
    app.project()
    screen = open_ui()
    screen.run("New task")
    screen.button("Permission mode: Ask first", screen.dialog).click()
    page.get_by_role("menuitemradio", name="Never ask").click()
    expect(screen.button("Permission mode: Never ask")).to_be_focused()
    screen.button("Close", screen.dialog).click()
    screen.run("New task")
    expect(screen.button("Permission mode: Ask first", screen.dialog)).to_be_visible()


def test_a_reason_that_was_given_up_is_not_sent(app, page, open_ui):
    id = app.chat(tool("Bash", command="touch a"))
    screen = open_ui()
    screen.button("More answers", screen.inbox).click()
    page.get_by_role("menuitem", name="Deny with a reason").click()
    screen.inbox.get_by_role("textbox").fill("Second thoughts")
    page.keyboard.press("Escape")
    screen.button("Deny", screen.inbox).click()
    app.wait(id, "idle")
    assert "Second thoughts" not in app.last_request()
