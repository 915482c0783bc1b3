"""A task that goes on after a squash, with another stacked on it."""

from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.screen import tool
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
