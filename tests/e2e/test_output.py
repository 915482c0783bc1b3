"""What a check has printed, in the window."""

from playwright.sync_api import expect


def test_each_run_of_a_check_opens_at_its_own_first_failure(app, page, open_ui):
    lines = app.folder / "lines"
    command = f"seq $(cat {lines}); echo FAILED after $(cat {lines}); seq 400; exit 1"
    app.call("config.set", key="project.checkCommand", value=command)
    app.cli("worktree", "new", "feat/x")
    screen = open_ui()
    screen.go_to("feat/x")
    failure = screen.dialog.locator(".printed .failure")

    lines.write_text("300")
    screen.run("Run the check")
    expect(failure.filter(has_text="after 300")).to_be_in_viewport()
    lines.write_text("50")
    screen.button("Run again").click()
    expect(failure.filter(has_text="after 50")).to_be_in_viewport()


def test_find_in_a_chat_follows_a_reply_that_is_still_being_written(app, page, open_ui):
    app.wait(id := app.chat("Hello"))
    screen, tally = open_ui(), page.locator(".find-bar output")
    expect(screen.reply("Hello")).to_be_visible()
    screen.composer.press("ControlOrMeta+F")
    page.get_by_label("Find in chat").fill("chunk5 chunk6")
    expect(tally).to_have_text("No match")
    app.call("session.send", id=id, text="%%slow 1000 0.1")
    expect(tally).to_have_text("1 of 1")
