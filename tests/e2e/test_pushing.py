import os
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.repos import commit, git
from tests.support.stand_ins import script


def test_a_refused_second_push_stops_saying_to_wait_once_the_first_has_ended(app, open_ui):
    origin, gate = app.folder / "origin", app.folder / "gate"
    git(app.repo, "clone", "-q", "--bare", ".", origin)
    git(app.repo, "remote", "add", "origin", origin)
    git(app.repo, "fetch", "-q")
    commit(app.repo, {"notes.txt": "New\n"})
    os.mkfifo(gate)
    script(origin / "hooks/pre-receive", f"cat {gate}")
    app.project()
    screen = open_ui()
    screen.button("Push 1", screen.sidebar).click()
    screen.button("Push 1 commit").click()
    expect(screen.dialog).to_contain_text("Pushing to origin")
    screen.button("Hide").click()
    screen.button("Push 1", screen.sidebar).click()
    screen.button("Push 1 commit").click()
    expect(screen.dialog).to_contain_text("already under way")

    gate.write_text("")
    expect(screen.dialog).to_contain_text("origin/main had all of its commits")
    expect(screen.dialog).not_to_contain_text("already under way")

    commit(app.repo, {"notes.txt": "Newer\n"})
    with ThreadPoolExecutor() as pool:  # A later push from elsewhere does not bring it back.
        pool.submit(app.cli, "worktree", "push", "main")
        expect(screen.page.locator(".sidebar")).to_contain_text("Pushing to origin")
        said = screen.dialog.inner_text()
        gate.write_text("")
    assert "already under way" not in said


def test_a_pull_request_says_why_it_cannot_commit_while_the_agent_works(app, github, open_ui):
    app.call("config.set", key="worktree.suggestWithHaiku", value=False)
    app.api.scripts["Renew"] = tool("Bash", command="touch a.txt") + "%%gate end %%text ok"
    app.task("Renew", branch="feat/x", mode="acceptEdits")
    screen = open_ui()
    screen.go_to("feat/x")
    screen.run("Pull request")
    expect(screen.dialog).to_contain_text("a.txt")
    screen.dialog.get_by_label("Title").fill("Renew")
    screen.button("Push and open").click()
    expect(screen.dialog).to_contain_text("is still working, so its files may be half written")
    app.api.gates.open("end")
