from playwright.sync_api import expect

from tests.e2e.screen import Screen
from tests.support.repos import commit


def test_set_up_is_offered_when_the_app_is_opened_on_a_new_repository(app, page):
    commit(app.repo, {"package.json": "{}"})
    worktree, code = app.main_worktree()["id"], app.call("client.link")["code"]
    page.goto(f"{app.client.url}/?worktree={worktree}#link={code}")
    screen = Screen(page)
    expect(screen.dialog.get_by_label("Set-up command")).to_have_value("npm install")
    screen.button("Not now").click()
    screen.button("New task", screen.sidebar).click()
    expect(screen.dialog.get_by_label("Prompt")).to_be_visible()
    expect(screen.button("See the proposal…")).to_be_hidden()


def test_new_task_offers_a_set_up_that_has_not_been_seen(app, page, open_ui):
    commit(app.repo, {"package.json": "{}"})
    app.project()
    screen = open_ui()
    screen.button("New task", screen.sidebar).click()
    screen.dialog.get_by_label("Prompt").fill("Say hello")
    expect(screen.button("See the proposal…")).to_be_visible()
    screen.button("See the proposal…").click()
    page.get_by_label("Set-up command").fill("touch ~/set-up")
    screen.button("Save").click()
    expect(screen.button("See the proposal…")).to_be_hidden()
    screen.button("Start task").click()
    expect(screen.reply("echo: Say hello")).to_be_visible()
    assert (app.user_home / "set-up").exists()
