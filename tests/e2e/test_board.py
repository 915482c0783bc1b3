"""Handing over a list in the window, and following it on the board."""

from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.queue import PRICED, add, add_writing, costing, set_slots


def test_a_list_is_queued_reordered_and_followed_to_its_end(app, page, open_ui):
    set_slots(app, 1)
    app.call("config.set", key="project.checkCommand", value="test ! -e broken")
    app.call("ui.save", values={f"proposed:{app.project()['id']}": True})
    screen = open_ui()

    def column(stage):
        return screen.main.get_by_role("region", name=f"{stage} tasks").get_by_role("article")

    screen.button("Tasks").click()
    screen.button("Pause queue").click()
    screen.button("Add from a list").click()
    screen.dialog.get_by_label("List").fill("- [ ] One\n- [x] Done\n- [ ] <b>Two</b>")
    screen.button("Add to queue").click()
    expect(column("Queued")).to_contain_text(["One", "<b>Two</b>"])
    screen.button("<b>Two</b>", screen.main).press("Alt+ArrowUp")
    expect(column("Queued")).to_contain_text(["<b>Two</b>", "One"])
    screen.button("One", screen.main).click()
    screen.dialog.get_by_label("Title").fill("Renamed")
    page.keyboard.press("Enter")
    screen.button("Resume queue").click()
    expect(column("Ready")).to_contain_text(["<b>Two</b>", "Renamed"])
    expect(screen.row("one")).to_contain_text("Renamed")
    expect(screen.inbox).to_contain_text("2 ready to review")

    add(
        app,
        f"Costly\n{costing(0.3)} {tool('Glob', pattern='*')} %%gate never",
        budget=0.1,
        model=PRICED,
    )
    add_writing(app, "broken", fix=1)
    expect(column("Needs you")).to_contain_text(["Stopped at its budget", "The check fails"])
    expect(screen.inbox).to_contain_text("2 failed")
    screen.button("Add $1", screen.main).click()
    expect(column("Ready")).to_have_count(3)
    screen.button("See why", screen.main).click()
    expect(screen.dialog).to_contain_text("The check exited with status 1")


def test_attempts_are_compared_and_one_is_kept_with_an_undo(app, page, open_ui):
    add_writing(app, "it", branch="try", attempts=["claude:sonnet", "claude:haiku"])
    screen = open_ui()
    screen.row("Write it").click()
    table = screen.main.get_by_role("table")
    expect(table.get_by_role("row", name="Changes").get_by_text("1 file")).to_have_count(2)
    expect(table.get_by_role("row", name="Stage").get_by_role("img", name="Ready")).to_have_count(2)
    screen.button("Keep this").last.click()
    expect(screen.row("try-claude-haiku")).to_contain_text("Write it")
    screen.button("Undo").click()
    expect(screen.row("Write it")).to_contain_text("2 attempts")


def test_a_refusal_comes_into_sight_in_a_small_window(app, page, open_ui):
    app.call("queue.pause")
    app.call("task.add", project_id=app.project()["id"], prompt="For later")
    page.set_viewport_size({"width": 900, "height": 600})
    screen = open_ui()
    screen.button("Tasks").click()
    screen.main.get_by_role("article").click(button="right")
    page.get_by_role("menuitem", name="Rename or edit task").click()
    screen.dialog.get_by_label("Budget").fill("plenty")
    screen.button("Save").click()
    expect(screen.dialog.get_by_text("is no budget")).to_be_in_viewport(ratio=1)
