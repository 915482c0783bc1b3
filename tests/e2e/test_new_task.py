"""Where a new task starts, and what it takes along."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.repos import commit, write


def test_a_task_starts_in_the_chosen_folder_with_the_uncommitted_work(app, page, open_ui):
    commit(app.repo, {"packages/api/main.py": "", "packages/web/main.js": ""})
    app.project()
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
