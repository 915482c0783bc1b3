"""What a new user sees, and what the page does with bad input and a lost server."""

import shutil

from playwright.sync_api import expect

from autosteer.client.client import Client
from tests.support.repos import git, make_repo
from tests.support.stand_ins import script
from tests.support.waiting import until


def test_from_nothing_installed_to_a_running_agent(app, page, open_ui):
    claude = (app.bin / "claude").rename(app.folder / "claude")
    key = app.env.pop("ANTHROPIC_API_KEY")
    screen = open_ui()
    expect(screen.main).to_contain_text("Add a project to begin")
    expect(screen.main.get_by_role("alert")).to_contain_text("npm install -g")
    claude.rename(app.bin / "claude")
    screen.button("Check again").click()
    expect(screen.main.get_by_role("alert")).to_contain_text("claude auth login")
    codex = script(app.bin / "codex", "true")  # Whoever has another agent can begin.
    screen.button("Check again").click()
    expect(screen.main.get_by_role("alert")).to_be_hidden()
    codex.unlink()

    screen.button("Open a repository…", screen.main).click()
    screen.dialog.get_by_label("Folder", exact=True).fill(str(app.bin))
    screen.button("Open", screen.dialog).click()
    expect(screen.dialog.get_by_role("alert")).to_contain_text("git init")
    repo = make_repo(app.folder / "가게 shop")
    screen.dialog.get_by_label("Folder", exact=True).fill(str(repo))
    screen.button("Open", screen.dialog).click()
    screen.tab("Terminal").click()  # It needs no login.
    expect(screen.terminal).to_contain_text("shop")
    screen.type_in_terminal("echo $((6 * 7))\n")
    expect(screen.terminal).to_contain_text("42")

    app.env["ANTHROPIC_API_KEY"] = key
    screen = open_ui()
    screen.submit_task("Keep this prompt %%slow 2000 0.05", "bad..name")
    expect(screen.dialog.get_by_role("alert")).to_contain_text("bad..name")
    assert git(repo, "branch", "--format=%(refname:short)") == "main"
    screen.dialog.get_by_label("Branch").fill("feat/good")
    screen.button("Start task").click()
    expect(screen.chat).to_contain_text("Keep this prompt")
    expect(screen.reply("chunk1")).to_be_visible()

    shutil.rmtree(app.call("session.list")[-1]["path"])
    expect(screen.main).to_contain_text("folder is gone")

    page.evaluate("console.warn('Said by the page')")
    until(lambda: "Said by the page" in app.log())

    page.evaluate("dispatchEvent(new Event('autosteer:close-requested'))")
    expect(screen.dialog).to_contain_text("1 agent is still working")
    server = Client.running(app.home).address
    screen.button("Stop agents").click()
    server.wait_until_gone()
    until(lambda: not app.processes())


def test_a_browser_says_when_it_needs_a_new_link(app, page, open_ui):
    app.project()
    screen = open_ui()
    screen.composer.fill("Not lost")
    app.kill()
    expect(page.get_by_role("alert").first).to_contain_text("Reconnecting")
    app.project()
    expect(page.get_by_role("alert").first).to_contain_text("autosteer link")
    expect(screen.composer).to_contain_text("Not lost")
    page.reload()
    expect(page.get_by_text("This page needs a new link")).to_be_visible()


def test_removing_a_project_says_that_its_queued_tasks_are_cancelled(app, open_ui):
    app.call("queue.pause")
    app.call("task.add", project_id=app.project()["id"], prompt="For later")
    screen = open_ui()
    expect(screen.status).to_contain_text("1 queued")
    screen.run("Remove project")
    expect(screen.dialog).to_contain_text("This cancels 1 queued task.")
