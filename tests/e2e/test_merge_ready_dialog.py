"""Merge all ready, in the window."""

from playwright.sync_api import expect

from tests.support.merging import files_of, task_with_a_commit
from tests.support.repos import commit


def test_a_task_that_was_unticked_stays_out_of_the_next_try(app, page, open_ui):
    task_with_a_commit(app, "unwanted" + "-and-long" * 8)
    changing = task_with_a_commit(app, "changing")
    screen = open_ui()
    screen.button("Tasks").click()
    screen.button("Merge all ready").click()
    unwanted = screen.dialog.get_by_role("checkbox", name="unwanted")
    target = screen.dialog.get_by_role("listitem").filter(has_text="unwanted").get_by_text("into")
    expect(target).to_be_in_viewport(ratio=1)  # A long title gives way to it.
    unwanted.uncheck()
    commit(changing, {"unseen": "1"})
    screen.button("Merge 1 task").click()
    expect(screen.dialog).to_contain_text("have just changed")
    expect(unwanted).not_to_be_checked()
    screen.button("Merge 1 task").click()
    expect(screen.dialog).to_be_hidden()
    assert "unseen" in files_of(app.repo) and "unwanted" not in files_of(app.repo)
