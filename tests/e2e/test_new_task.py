"""Where a new task starts, and what it takes along."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.repos import commit, write


def test_a_task_starts_in_the_chosen_folder_with_the_uncommitted_work(app, page, open_ui):
    commit(app.repo, {"packages/api/main.py": "", "packages/web/main.js": ""})
    app.call("worktree.new", project_id=app.project()["id"], branch="below")
    screen = open_ui()
    dialog = screen.dialog
    screen.button("New task", screen.sidebar).click()
    folder, tick = dialog.get_by_label("Folder"), dialog.get_by_label("Bring the uncommitted work")
    folder.fill("api")
    expect(dialog.locator("datalist option")).to_have_attribute("value", "packages/api")
    expect(tick).to_be_hidden()
    write(app.repo, {"plan.md": "The plan"})
    expect(dialog).to_contain_text("plan.md")
    tick.check()
    dialog.get_by_text("Checks, budget and attempts").click()
    dialog.get_by_label("Starts").select_option(label="On below")
    expect(tick).to_be_hidden()
    expect(dialog.get_by_label("Base: main")).to_be_hidden()
    dialog.get_by_label("Starts").select_option(label="When a slot is free")
    dialog.get_by_label("Prompt").fill("Carry out the plan")
    screen.button("Start task").click()
    expect(dialog).to_contain_text("Git has no folder api on main")
    folder.fill("packages/api")
    screen.button("Start task").click()
    expect(dialog).to_be_hidden()
    [task] = app.call("session.list")
    assert task["folder"] == "packages/api" and Path(task["path"], "plan.md").exists()

    screen.button("New task", screen.sidebar).click()
    expect(folder).to_have_value("packages/api")
    expect(tick).not_to_be_checked()
    dialog.get_by_label("Prompt").press_sequentially("@main")
    expect(page.get_by_role("option", name="../web/main.js")).to_be_visible()


def test_a_task_starts_in_no_other_mode_than_the_one_on_show(app, open_ui):
    project_id = app.project()["id"]
    screen = open_ui()
    screen.run("New task")
    expect(screen.button("Permission mode: Ask first", screen.dialog)).to_be_visible()
    key = "settings.defaultPermissionMode"  # as a choice in another window sets it
    app.call("config.set", key=key, value="acceptEdits", project_id=project_id)
    screen.dialog.get_by_label("Prompt").fill("Hello")
    screen.button("Start task").click()
    expect(screen.dialog).to_contain_text("default mode or model has changed")
    expect(screen.button("Permission mode: Accept edits", screen.dialog)).to_be_visible()
    assert app.call("session.list") == []
    screen.button("Start task").click()
    expect(screen.reply("Hello")).to_be_visible()
