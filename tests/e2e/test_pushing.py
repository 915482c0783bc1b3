import os

from playwright.sync_api import expect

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
