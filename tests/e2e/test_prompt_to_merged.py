"""Three tasks, from their prompts into main."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.repos import commit, git

LOGIN = "".join(f"step_{number} = check(by='address')\n" for number in range(1, 31))


def shell(command, then):
    return tool("Bash", command=command) + f"%%text {then}"


def test_three_tasks_from_prompt_to_merged(app, page, open_ui):
    commit(app.repo, {"login.py": LOGIN})
    app.call("config.set", key="project.checkCommand", value="! grep -rn '<<<<<<<' login.py")
    app.project()
    screen = open_ui()
    button, dialog, panel = screen.button, screen.dialog, screen.panel

    def allow_until(reply):
        button("Allow", screen.inbox).click()
        expect(screen.reply(reply)).to_be_visible()
        screen.wait_until_idle()

    def task(branch, command):
        screen.start_task(shell(command, "Finished."), branch)
        allow_until("Finished.")
        return Path(app.json("session", "list")[-1]["path"])

    limit = task("feat/limit", "sed -i '3s/address/account/; 25s/address/oops/' login.py")
    task("fix/auth", "sed -i '3s/address/token/' login.py && git commit -qam 'Use tokens'")
    docs = task("docs/usage", "echo Usage > USAGE.md")

    # An undo.
    screen.send("Tidy up" + shell("rm README.md USAGE.md", "Tidied."))
    allow_until("Tidied.")
    prompt = screen.chat.locator(".prompt").filter(has_text="Tidy up")
    prompt.hover()
    button("Restore to here", prompt).click()
    expect(dialog.get_by_role("listitem")).to_have_text([re.compile("brought back")] * 2)
    button("Restore 2 files").click()
    expect(panel.get_by_role("navigation")).to_contain_text("USAGE.md")
    assert (docs / "README.md").exists()

    # A predicted conflict, a discard with its Undo, and a review comment.
    expect(screen.row("fix/auth").get_by_label("Will conflict with feat/limit")).to_be_visible()
    screen.go_to("feat/limit")
    expect(panel).to_contain_text("Will conflict with fix/auth in login.py")
    expect(panel.locator(".added .word")).to_have_text(["account", "oops"])
    viewed = button("Viewed login.py")
    viewed.click()
    expect(viewed).to_have_attribute("aria-pressed", "true")
    button("Unfold login.py").click()
    button("Discard lines 22 to 28").click()
    expect(viewed).to_have_attribute("aria-pressed", "false")
    button("Undo", page.locator(".toast").filter(has_text="Discarded 2 lines")).click()
    expect(panel).to_contain_text("oops")
    button("Comment on line 25").click()
    panel.get_by_label("Comment", exact=True).fill(
        "Not this one." + shell("sed -i s/oops/address/ login.py", "Addressed.")
    )
    page.keyboard.press("Enter")
    button("Send review to Claude Code").click()
    allow_until("Addressed.")
    assert "login.py:25" in app.last_request() and "oops" not in (limit / "login.py").read_text()

    # A batch, in which the conflict stops only its own worktree.
    screen.run("Merge several")
    for branch in ("feat/limit", "fix/auth", "docs/usage"):
        dialog.get_by_role("checkbox", name=branch).check()
    expect(dialog).to_contain_text("Commit 2 uncommitted files first")
    button("Merge 3 worktrees").click()
    expect(dialog).to_contain_text("fix/auth conflicts with main in login.py")
    assert (app.repo / "USAGE.md").exists() and not git(app.repo, "status", "--porcelain")
    expect(dialog).to_contain_text("It has gone back to")
    page.keyboard.press("Escape")
    screen.go_to("fix/auth")
    expect(screen.reply("This branch conflicts with main")).to_be_visible()
    screen.send(shell("git merge -X ours --no-edit main", "Resolved."))
    allow_until("Resolved.")
    button("Merge", screen.main).click()
    dialog.get_by_role("radio", name="Squash").check()
    button("Merge", dialog).click()
    expect(screen.main).to_contain_text("All of this is in main")
    assert (app.repo / "login.py").read_text() == LOGIN.replace(
        "3 = check(by='address", "3 = check(by='token", 1
    )

    # Cleaning up, and second thoughts.
    button("Clean up 3 merged worktrees…").click()
    button("Move 3 worktrees to trash").click()
    expect(screen.row("feat/limit")).to_be_hidden()
    button("Trash", screen.sidebar).click()
    button("Restore", screen.main.locator(".trash-item").filter(has_text="feat/limit")).click()
    expect(screen.reply("Addressed.")).to_be_visible()
    assert git(limit, "branch", "--show-current") == "feat/limit"
