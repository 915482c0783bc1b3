"""Merging and the trash in the page, while the repository changes behind it."""

from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.merging import files_of, task_with_a_commit
from tests.support.repos import commit, git, write


def test_two_rounds_of_squash_and_a_stacked_task(app, open_ui):
    app.project()
    screen = open_ui()
    button, dialog = screen.button, screen.dialog

    def shell(command):
        return tool("Bash", command=command) + "%%text Done."

    def allow():
        button("Allow", screen.inbox).click()
        screen.wait_until_idle()

    def squash(then):
        button("Merge", screen.main).click()
        dialog.get_by_role("radio", name="Squash").check()
        button("Merge", dialog).click()
        expect(screen.main).to_contain_text(then)

    screen.start_task(shell("echo on > debug.cfg; echo tweak >> README.md"), "first")
    allow()
    commit(app.repo, {"TEAM.md": "theirs\n"})
    squash("All of this is in main.")
    screen.send(shell("rm debug.cfg; sed -i /tweak/d README.md; git commit -qam 'Round two'"))
    allow()
    expect(screen.panel.get_by_role("navigation")).to_contain_text("deleted")

    screen.send("Catch up" + shell("git merge --no-edit main"))
    allow()
    prompt = screen.chat.locator(".prompt").filter(has_text="Catch up")
    prompt.hover()
    button("Restore to here", prompt).click()
    expect(dialog).to_contain_text("The branch goes back")
    dialog.get_by_role("button", name="Restore ").click()
    expect(dialog).to_have_count(0)

    write(Path(app.json("worktree", "new", "second", "--base", "first")["path"]), {"b": "1\n"})
    screen.go_to("second")
    squash("All of this is in first, which is not merged yet.")
    expect(screen.row("second")).to_contain_text("In first")
    screen.go_to("first")
    squash("All of this is in main.")
    expect(screen.row("second")).to_contain_text("Merged")
    assert git(app.repo, "ls-files").split() == ["README.md", "TEAM.md", "b"]
    assert (app.repo / "README.md").read_text() == "# Shop\n"

    git(app.repo, "branch", "release", "main~3")
    screen.run("Change parent")
    dialog.get_by_role("option", name="release").click()
    expect(screen.row("first")).to_contain_text("release")


def test_empty_trash_warns_of_work_that_main_lost_while_the_page_was_open(app, open_ui):
    task_with_a_commit(app, "one")
    app.cli("worktree", "merge", "one", "--squash")
    app.cli("worktree", "remove", "one")
    screen = open_ui()
    screen.run("Trash")
    expect(screen.main).to_contain_text("Nothing unmerged")
    expect(screen.main).not_to_contain_text("Measuring")
    git(app.repo, "reset", "-q", "--hard", "HEAD~")
    screen.button("Empty trash…").click()
    expect(screen.dialog).to_contain_text("1 commit on no branch")


def test_a_commit_made_while_the_merge_dialog_is_open_is_not_merged_unseen(app, open_ui):
    path = task_with_a_commit(app, "one")
    screen = open_ui()
    screen.go_to("one")
    screen.button("Merge", screen.main).click()
    expect(screen.button("Merge", screen.dialog)).to_be_enabled()
    commit(path, {"unseen": "1\n2\n3\n"})
    expect(screen.page.locator(".worktree-row").filter(has_text="one")).to_contain_text("+4")
    screen.button("Merge", screen.dialog).click()
    expect(screen.dialog).to_contain_text("have just changed")
    assert files_of(app.repo) == ["README.md"]
    screen.button("Merge", screen.dialog).click()
    expect(screen.main).to_contain_text("All of this is in main")


def test_installed_packages_are_not_committed_without_a_word(app, open_ui):
    write(task_with_a_commit(app, "one"), {"web/node_modules/a/node_modules/b": "1", "c": "1"})
    warning = "web/node_modules/, which probably belongs in .gitignore"
    assert warning in app.cli("worktree", "merge", "one", code=1).stderr
    screen = open_ui()
    screen.go_to("one")
    for action in ("Commit…", "Merge into parent"):
        screen.run(action)
        expect(screen.dialog).to_contain_text(warning)
        screen.page.keyboard.press("Escape")
