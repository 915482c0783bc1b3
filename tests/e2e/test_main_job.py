"""The job that AutoSteer is for, in Chromium, with the real `claude`."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.screen import tool, until_saved


def test_three_tasks_from_the_first_prompt_to_the_next_day(app, page, open_ui):
    app.project()
    screen = open_ui()

    screen.start_task("The password is walrus. %%slow 20000 0.05", "feat/streaming")
    expect(screen.reply("chunk3")).to_be_visible()
    screen.start_task(tool("Bash", command="echo total > cart.txt"), "fix/cart")
    screen.start_task("Say hello. %%text **Hello** there", "docs/hello")
    expect(screen.chat.locator("strong")).to_have_text("Hello")

    expect(screen.inbox).to_contain_text("echo total > cart.txt")
    expect(page).to_have_title(re.compile(r"^\(1\) "))
    screen.button("Allow", screen.inbox).click()
    expect(screen.row("fix/cart")).to_contain_text("+1")
    screen.go_to("fix/cart")
    screen.tab("Changes").click()
    expect(screen.main).to_contain_text("cart.txt")
    expect(screen.main.get_by_text("total", exact=True)).to_be_visible()

    screen.tab("Terminal").click()
    expect(screen.terminal).to_contain_text("cart")
    screen.type_in_terminal("echo $((6 * 7)) on $(git branch --show-current)\n")
    expect(screen.terminal).to_contain_text("42 on fix/cart")

    screen.go_to("feat/streaming")
    screen.composer.fill("A draft")
    expect(screen.reply("chunk9")).to_be_visible()
    page.goto("about:blank")
    until_saved(app, "A draft")  # At the latest as the page goes.
    streaming = next(s for s in app.call("session.list") if s["branch"] == "feat/streaming")
    until_saved(app, streaming["worktree_id"])
    assert streaming["state"] == "busy"
    assert Path(streaming["path"], "README.md").exists()

    app.kill()
    screen = open_ui()
    expect(screen.title).to_have_text("feat/streaming")
    expect(screen.reply("chunk9")).to_be_visible()
    expect(screen.composer).to_contain_text("A draft")
    screen.send("What was it? %%text Continued")
    expect(screen.reply("Continued")).to_be_visible()
    assert "walrus" in app.last_request()
    screen.go_to("docs/hello")
    expect(screen.reply("Hello there")).to_be_visible()
