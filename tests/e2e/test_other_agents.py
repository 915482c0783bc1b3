"""The window with an agent other than Claude, and one agent taking over from another."""

from playwright.sync_api import expect

from tests.support.chat_agents import installed


def test_codex_alone_from_a_new_task_to_a_reviewed_change(app, page, open_ui):
    (app.bin / "claude").unlink()
    with installed(app, "codex") as codex:
        app.project()
        screen = open_ui()
        screen.button("New task", screen.sidebar).click()
        expect(screen.button("Agent: Codex chat", screen.dialog)).to_be_visible()
        screen.button("Model: Default model", screen.dialog).click()
        page.get_by_role("menuitemradio").nth(1).click()
        screen.button("Effort: Usual effort", screen.dialog).click()
        page.get_by_role("menuitemradio", name="Low effort").click()
        script = f"{codex.says.edit('README.md', '# Shop', '# Store')} %%text Renamed."
        screen.dialog.get_by_label("Prompt").fill(script)
        screen.button("Start task").click()

        expect(screen.inbox).to_contain_text("# Store")
        screen.button("Allow", screen.inbox).click()
        expect(screen.reply("Renamed.")).to_be_visible()
        expect(screen.chat.locator(".code-card")).to_contain_text("# Store")
        assert '"effort": "low"' in codex.last_request()
        screen.tab("Changes").click()
        expect(screen.main.locator(".diff-row").last).to_contain_text("# Store")

        screen.run("Check setup")
        expect(screen.dialog).to_contain_text("git version")
        assert "Claude" not in page.content()
        page.keyboard.press("Escape")
        screen.run("New task")
        expect(screen.button("Effort: Low effort", screen.dialog)).to_be_visible()


def test_a_chat_that_hits_a_limit_is_continued_with_codex(app, page, open_ui):
    app.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    with installed(app, "codex") as codex:
        first = app.chat("The password is walrus")
        assert app.wait(first)["cost_usd"] > 0
        screen = open_ui()
        screen.send("%%error 429")
        screen.button("Continue with Codex", screen.chat).click()
        expect(screen.chat).to_contain_text("Codex takes over from Claude Code.")
        expect(screen.reply("You are taking over")).to_be_visible()
        assert "walrus" in codex.last_request()

        app.call("session.close", id=first)
        expect(screen.main.get_by_role("tab", name="The password")).to_have_count(1)
        expect(screen.row("main")).to_contain_text("$")
