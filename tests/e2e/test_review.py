"""Reviewing by keyboard, and the dialogs around a task."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.github import check_run
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.waiting import until

TEXT = "".join(f"line {number}\n" for number in range(1, 31))


def test_review_by_keyboard_then_commit_and_open_a_pull_request(app, github, page, open_ui):
    commit(app.repo, {"a.txt": TEXT, "b.txt": TEXT})
    git(app.repo, "push", "-q")
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    edited = TEXT.replace("line 2\n", "line 2\nkeep\n").replace("line 20\n", "line 20\nx\ny\nz\n")
    write(path, {"a.txt": "<img src=x onerror=alert(1)>\n", "b.txt": edited})
    screen = open_ui()
    button, dialog, panel = screen.button, screen.dialog, screen.panel
    screen.go_to("feat/x")

    button("Split view").click()
    expect(panel).to_contain_text("<img src=x")
    panel.get_by_role("region", name="Files").focus()
    page.keyboard.press("v")
    expect(panel.get_by_role("article", name="Diff of b.txt")).to_contain_text("keep")
    for key in ("n", "n", "k", "Shift+J", "ControlOrMeta+Shift+Backspace"):
        page.keyboard.press(key)
    until(lambda: (path / "b.txt").read_text() == edited.replace("y\nz\n", ""))
    expect(panel.locator(".diff-row.added")).to_have_count(2)
    for key in "nc":
        page.keyboard.press(key)
    page.keyboard.type("Just a note")
    page.keyboard.press("Enter")
    expect(panel.locator(".note p")).to_have_text("Just a note")
    until(lambda: any(key.endswith(":a.txt") for key in app.call("ui.load")["values"]))
    screen = open_ui()
    expect(panel.locator(".note p")).to_have_text("Just a note")
    expect(button("Viewed a.txt")).to_have_attribute("aria-pressed", "true")

    button("Comment on line 2").last.click()
    page.keyboard.type("Half written")
    screen.go_to("main")
    screen.go_to("feat/x")
    expect(panel.locator(".note p")).to_have_text(["Half written", "Just a note"])

    # A failure is told even if its dialog was hidden meanwhile.
    hidden = app.folder / "hidden"
    refusing = f"until [ -e {hidden} ]; do sleep 0.02; done; echo Lint failed; exit 1"
    hook = script(app.repo / ".git/hooks/pre-commit", refusing)
    app.cli("project", "trust", "--yes")
    button("Commit…").click()
    button("Commit all").click()
    button("Hide").click()
    hidden.touch()
    expect(page.locator(".toast").get_by_role("alert")).to_contain_text("Lint failed")
    hook.unlink()
    git(path, "reset", "-q")

    button("Commit…").click()
    dialog.get_by_role("checkbox", name="b.txt").click()
    expect(dialog.get_by_label("Message")).to_have_value("Update b.txt")
    button("Commit 1 staged file").click()
    expect(dialog).to_be_hidden()
    assert git(path, "status", "--porcelain") == " M a.txt"

    button("Pull request").click()
    expect(dialog.get_by_label("Commit message")).to_have_value("Update a.txt")
    button("Push and open").click()
    expect(dialog).to_contain_text("#1 Update b.txt")
    page.keyboard.press("Escape")
    git(github.origin, "branch", "release", "main")
    github.pulls[1].update(baseRefName="release", mergeable="CONFLICTING")
    screen.main.get_by_title("Pull request…").click()
    expect(dialog).to_contain_text("Conflicts with release")
    page.keyboard.press("Escape")
    github.pulls[1].update(baseRefName="main", mergeable="MERGEABLE")
    github.pulls[1]["checks"] = [check_run("test", "FAILURE")]
    screen.main.get_by_title("Pull request…").click()
    expect(button("Send failed checks to agent")).to_be_visible()
    button("Merge pull request").click()
    expect(screen.row("feat/x")).to_contain_text("Merged")


def test_a_pull_request_is_queued_only_when_asked_and_with_its_files(app, github, page, open_ui):
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    commit(path, {"a.txt": "1\n"})
    app.cli("worktree", "pr", "feat/x", "--yes")
    github.merge_queue, pull = True, github.pulls[1]
    pull["checks"] = [check_run("test", "FAILURE")]
    write(path, {"forgotten.txt": "2\n"})
    screen = open_ui()
    screen.go_to("feat/x")
    screen.main.get_by_title("Pull request…").click()
    expect(screen.dialog).to_contain_text("Commit 1 uncommitted file first")
    expect(screen.button("Add to merge queue…")).to_be_disabled()
    screen.button("Commit and push").click()
    screen.button("Add to merge queue…").click()
    expect(screen.button("Add to queue")).to_be_visible()
    assert git(github.origin, "show", "feat/x:forgotten.txt") == "2"
    assert not pull["autoMergeRequest"]
    screen.button("Add to queue").click()
    expect(screen.dialog.first).to_contain_text("Queued")
    assert pull["autoMergeRequest"]


def test_a_commit_holds_what_its_dialog_lists_while_an_agent_writes(app, page, open_ui):
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    write(path, {"seen.txt": "1\n"})
    screen = open_ui()
    screen.go_to("feat/x")
    screen.button("Commit…").click()
    rows = screen.dialog.get_by_role("listitem")
    expect(rows).to_have_count(1)
    write(path, {"seen.txt": "1\n2\n"})
    expect(screen.dialog).to_contain_text("Files have changed")
    screen.button("Commit all").click()
    expect(screen.dialog).to_contain_text("seen.txt has changed since it was listed")
    expect(rows).to_contain_text("+2")
    write(path, {"a late one.txt": "3\n"})
    git(path, "add", "a late one.txt")
    expect(screen.dialog).to_contain_text("Files have changed")
    screen.button("Commit all").click()
    expect(screen.dialog).to_be_hidden()
    assert git(path, "show", "--format=", "--name-only") == "seen.txt"


def test_a_typed_commit_message_is_kept_until_it_is_used(app, github, page, open_ui):
    commit(app.repo, {"notes.txt": "Not pushed\n"})
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    commit(path, {"a.txt": "1\n"})
    write(path, {"later.txt": "2\n"})
    screen = open_ui()
    screen.go_to("feat/x")
    screen.run("Pull request")
    expect(screen.dialog).to_contain_text("3 commits to push, including 1 from main that origin")
    screen.dialog.get_by_label("Commit message").fill("For later")
    screen.dialog.get_by_role("checkbox", name="Commit 1 uncommitted").uncheck()
    screen.button("Push and open").click()
    expect(screen.dialog).to_contain_text("#1")
    screen.dialog.get_by_role("checkbox", name="Commit 1 uncommitted").uncheck()
    git(path, "commit", "--allow-empty", "-qm", "More")
    screen.button("Push").click()
    expect(screen.button("Push")).to_be_hidden()
    expect(screen.button("Merge pull request")).to_be_enabled()
    screen.dialog.get_by_role("checkbox", name="Commit 1 uncommitted").check()
    expect(screen.dialog.get_by_label("Commit message")).to_have_value("For later")

    github.pulls[1]["state"] = "CLOSED"
    screen.button("Commit and push").click()
    expect(screen.dialog).to_contain_text("#1 is no longer open")
    expect(screen.button("Commit and push")).to_be_hidden()
    assert list(github.pulls) == [1]
    assert git(path, "status", "--porcelain") == "?? later.txt"


def test_a_description_outlasts_a_pull_request_that_an_agent_opens(app, github, page, open_ui):
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    commit(path, {"a.txt": "1\n"})
    screen = open_ui()
    screen.go_to("feat/x")
    screen.run("Pull request")
    screen.dialog.get_by_label("Description").fill("Why it is needed")
    expect(screen.button("Push and open")).to_be_enabled()
    git(path, "push", "-q", "origin", "feat/x")
    github.add_pull("feat/x")
    screen.button("Push and open").click(force=True)  # A slow first read may have found it.
    expect(screen.dialog).to_contain_text("already has the open pull request #1")
    expect(screen.dialog.get_by_label("Description")).to_have_value("Why it is needed")
    screen.button("Discard them and show #1").click()

    git(path, "commit", "-q", "--amend", "-m", "Reworded")
    screen.button("Push by force…").click()
    screen.button("Push by force").click()
    expect(screen.button("Push by force…")).to_be_hidden()
    screen.button("Merge pull request").click()
    expect(screen.dialog).to_be_hidden()
    assert github.pulls[1]["state"] == "MERGED"


def test_the_push_dialog_warns_of_a_commit_that_was_taken_off_the_remote(app, open_ui):
    origin = app.repo.with_name("cleaned")
    git(app.repo, "clone", "-q", "--bare", ".", origin)
    git(app.repo, "remote", "add", "origin", origin)
    commit(app.repo, {"key": "1"}, "Add config")
    git(app.repo, "push", "-qu", "origin", "main")
    git(origin, "update-ref", "refs/heads/main", "main~")
    commit(app.repo, {"a": "1"}, "Later")
    git(app.repo, "fetch", "-q")
    app.project()
    screen = open_ui()
    screen.button("Push 2", screen.sidebar).click()
    expect(screen.dialog).to_contain_text("taken off a branch of origin")
    put_back = screen.dialog.get_by_role("list", name="Commits that are put back")
    expect(put_back.get_by_role("listitem")).to_have_text([re.compile("Add config")])


def test_a_merge_that_changes_no_file_can_be_concluded(app, page, open_ui):
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    commit(path, {"a.txt": "ours\n"})
    theirs = commit(app.repo, {"a.txt": "theirs\n"})
    git(path, "merge", "--no-commit", "--strategy-option=ours", "main")
    screen = open_ui()
    screen.go_to("feat/x")
    screen.button("Commit…").click()
    expect(screen.dialog).to_contain_text("The merge changes no file")
    screen.dialog.get_by_label("Message").fill("Keep ours")
    screen.button("Commit all").click()
    expect(screen.dialog).to_be_hidden()
    assert git(path, "rev-parse", "HEAD^2") == theirs


def test_a_proposed_set_up_fails_and_is_retried(app, page, open_ui):
    commit(app.repo, {"package.json": "{}", ".gitignore": ".env\n"})
    write(app.repo, {".env": "KEY=1"})
    app.project()
    screen, ready = open_ui(), app.folder / "ready"
    button, dialog = screen.button, screen.dialog
    screen.run("Set-up, Run")
    expect(dialog.get_by_label("Set-up command")).to_have_value("npm install")
    dialog.get_by_label("Set-up command").fill(f"cat .env && test -e {ready}")
    button("Save").click()

    button("New task", screen.sidebar).click()
    dialog.get_by_label("Prompt").fill("Say hello")
    dialog.get_by_label("Branch").fill("feat/x")
    button("Start task").click()
    expect(screen.main.get_by_role("alert")).to_contain_text("KEY=1")
    ready.touch()
    button("Retry set-up").click()
    expect(screen.reply("echo: Say hello")).to_be_visible()


def test_a_branch_on_two_remotes_follows_the_one_that_is_chosen(app, open_ui):
    for remote in ("origin", "fork"):
        git(app.repo, "remote", "add", remote, app.repo)
        git(app.repo, "update-ref", f"refs/remotes/{remote}/shared", "HEAD")
    app.project()
    screen = open_ui()
    button, dialog = screen.button, screen.dialog
    button("New task", screen.sidebar).click()
    dialog.get_by_label("Create another").check()
    dialog.get_by_label("Branch").fill("shared")
    expect(dialog).to_contain_text("Several remotes have shared")
    dialog.get_by_label("Base").click()
    expect(dialog.get_by_role("option")).to_have_count(2)
    dialog.get_by_role("option", name="origin/shared").click()
    expect(button("Base: origin/shared")).to_be_focused()
    button("Create worktree").click()
    expect(dialog).to_contain_text("Made shared.")
    expect(dialog.get_by_label("Branch")).to_have_value("")
    assert git(app.repo, "rev-parse", "--abbrev-ref", "shared@{upstream}") == "origin/shared"
