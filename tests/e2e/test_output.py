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
