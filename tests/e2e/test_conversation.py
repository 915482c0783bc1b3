"""What a conversation shows, and what can be done with one."""

import json
import subprocess
import time
from pathlib import Path

from playwright.sync_api import expect

from scripts.benchmarks.samples import long_chat
from tests.e2e.screen import tool
from tests.support import tampered
from tests.support.repos import write
from tests.support.waiting import until

MARKDOWN = (
    "| a | b |\n|---|---|\n| 1 | 2 |\n\n```python\nimport os\n```\n\n"
    '<img src="x" onerror="document.title=1"> ![pixel](http://127.0.0.1:9/pixel.png)'
)
QUESTION = {
    "question": "Which format?",
    "header": "Format",
    "multiSelect": False,
    "options": [
        {"label": "CSV", "description": "Text"},
        {"label": "Parquet", "description": "Fast"},
    ],
}


def test_replies_tools_subagents_todos_and_background_tasks(app, page, open_ui):
    write(app.repo, {"a.py": "import sys\n"})
    app.project()
    screen, fetched = open_ui(), []
    page.on("request", lambda request: fetched.append(request.url))
    screen.send(
        "%%think Pondering"
        + tool("TaskCreate", subject="Key the throttle", description="d")
        + tool("TaskCreate", subject="Add tests", description="d")
        + tool("TaskUpdate", taskId="1", status="completed")
        + tool("Read", file_path=str(app.repo / "a.py"))
        + tool("Bash", command="sleep 600", run_in_background=True)
        + f"%%text {MARKDOWN}"
    )
    expect(screen.chat.get_by_role("cell")).to_have_text(["1", "2"])
    expect(screen.chat.locator(".code-block span").first).to_have_text("import")
    screen.chat.locator(".code-block").hover()
    screen.button("Copy code").click()
    until(lambda: page.evaluate("navigator.clipboard.readText()") == "import os")
    expect(screen.reply("<img src=")).to_be_visible()
    assert screen.chat.locator("img").count() == 0
    assert not any("pixel" in url for url in fetched)

    screen.button("Thought").click()
    expect(screen.reply("Pondering")).to_be_visible()
    screen.chat.get_by_role("button", name="Read a.py").click()
    expect(screen.chat.locator(".code-card")).to_contain_text("import sys")
    progress = page.get_by_role("region", name="Progress")
    expect(progress).to_contain_text("1 of 2 done · Add tests")
    screen.button("Stop sleep 600").click()
    expect(progress).not_to_contain_text("sleep 600")

    screen.wait_until_idle()
    screen.send(
        tool("Agent", description="Survey", prompt="Count files", subagent_type="general-purpose")
    )
    survey = screen.chat.get_by_role("button", name="Agent Survey")
    expect(survey).to_be_visible()
    screen.wait_until_idle()
    survey.click()
    expect(
        screen.chat.locator(".fold-body .markdown").filter(has_text="echo: Count files").first
    ).to_be_visible()


def test_questions_plans_and_always_allow(app, page, open_ui):
    id = app.chat(tool("AskUserQuestion", questions=[QUESTION]) + tool("ExitPlanMode"), mode="plan")
    screen = open_ui()
    screen.chat.get_by_role("radio", name="Parquet").check()
    screen.button("Answer", screen.chat).click()
    screen.chat.get_by_role("button", name="Accept all edits for this session").click()
    expect(page.get_by_role("button", name="Permission mode: Accept edits")).to_be_visible()
    screen.wait_until_idle()
    assert "Parquet" in app.items(id, "tool")[0]["text"]

    call = tool("Bash", command="git gc --quiet")
    screen.send(call)
    rule = screen.chat.get_by_role("button", name="in .claude/settings.local.json")
    label = rule.get_attribute("aria-label")
    rule.click()
    screen.wait_until_idle()
    [added] = json.loads((app.repo / ".claude/settings.local.json").read_text())["permissions"][
        "allow"
    ]
    assert label == f"Always: Allow {added} in .claude/settings.local.json"
    app.stop()
    assert app.say(id, call)["state"] == "idle"


def test_errors_limits_and_odd_lines_are_cards_with_a_next_step(app, page, open_ui):
    tampered.install(app)
    result = {"type": "tool_result", "tool_use_id": "t", "content": "x" * 5_000_000}
    id = app.chat("%%text Fine" + tampered.saying({"type": "hologram"}, '{"half'))
    screen = open_ui()
    expect(screen.chat.get_by_text("Unrecognised message")).to_have_count(2)
    screen.run("Show trace")
    page.get_by_role("button", name="Show: Messages").click()
    page.get_by_role("menuitemradio", name="Flagged").click()
    expect(screen.panel.get_by_role("button", name="validation unknown")).to_have_count(2)

    big = app.folder / "big.jsonl"
    big.write_text(json.dumps({"type": "user", "uuid": "u", "message": {"content": [result]}}))
    app.say(id, "%%text Big" + tampered.saying({"file": str(big)}))
    screen.button("Tool").click()
    screen.button("Show all").click()
    expect(screen.chat.get_by_text("of 5,000,000 characters")).to_be_visible()

    app.say(id, "%%huge 110000")
    reply = screen.chat.locator(".message:not(.prompt)").filter(has_text="Show all")
    reply.hover()
    screen.button("Copy reply", reply).click()
    until(lambda: page.evaluate("navigator.clipboard.readText()").count("many words") == 10_000)

    limit = {"status": "allowed_warning", "rateLimitType": "five_hour", "utilization": 0.91}
    event = {"type": "rate_limit_event", "rate_limit_info": limit | {"resetsAt": time.time() + 900}}
    screen.send("%%error 429" + tampered.saying(event))
    expect(screen.chat.get_by_text("The API answered 429. Retry 1 of 1.")).to_be_visible()
    expect(screen.chat.get_by_text("Continue when the limit has reset.")).to_be_visible()
    expect(screen.status).to_contain_text("5-hour limit 91%· resets")
    expect(screen.status).to_contain_text("1 session hit the limit")
    screen.button("Resume now").click()
    expect(screen.reply("echo: Continue.")).to_be_visible()


def test_fork_move_pick_up_export_and_search(app, page, open_ui):
    subprocess.run(
        [app.bin / "claude", "-p", "From the shell"],
        cwd=app.repo,
        env=app.env,
        input=b"",
        check=True,
    )
    id = app.chat("The walrus")
    app.wait(id)
    for number in range(25):
        app.say(id, f"Filler {number}")
    app.cli("worktree", "new", "other")
    screen = open_ui()

    screen.run("Search conversations")
    screen.dialog.get_by_role("combobox").fill("cho alrus")
    screen.dialog.get_by_role("option").click()
    expect(screen.reply("echo: The walrus")).to_be_in_viewport()

    screen.reply("echo: The walrus").hover()
    screen.button("Fork from here").first.click()
    expect(screen.tab("The walrus (fork)")).to_have_attribute("aria-selected", "true")
    screen.send("Instead")
    expect(screen.reply("echo: Instead")).to_be_visible()
    assert "walrus" in app.last_request()
    assert "Filler" not in app.last_request()

    with page.expect_download() as download:
        screen.run("Export as Markdown")
    assert download.value.suggested_filename == "The-walrus-fork.md"
    assert (
        "## You\n\nInstead\n\n## Claude\n\necho: Instead" in Path(download.value.path()).read_text()
    )

    screen.run("Earlier conversations")
    screen.dialog.get_by_role("option", name="From the shell").click()
    expect(screen.reply("echo: From the shell")).to_be_visible()
    screen.run("Continue in another worktree")
    screen.dialog.get_by_role("option", name="other").click()
    expect(screen.title).to_have_text("other")
    screen.send(tool("Bash", command="pwd"))
    expect(screen.reply("/other")).to_be_visible()
    assert "From the shell" in app.last_request()


def test_a_long_chat_comes_back_where_it_was_left_with_all_of_its_history(app, open_ui):
    long_chat(app, "Long", 300)
    app.cli("worktree", "new", "other")
    screen = open_ui()
    early, last = (screen.reply(f"message {number} from the end") for number in (251, 1))

    def go_to_early():
        screen.run("Search conversations")
        screen.dialog.get_by_role("combobox").fill("message 251 from")
        screen.dialog.get_by_role("option").first.click()
        expect(early).to_be_in_viewport()

    go_to_early()
    screen.button("Latest").click()
    expect(last).to_be_in_viewport()
    screen.go_to("other")
    screen.go_to("main")
    expect(last).to_be_in_viewport()

    with screen.page.expect_request("**/api/session.items"):  # They were let go meanwhile.
        go_to_early()
    screen.go_to("other")
    screen.go_to("main")
    expect(early).to_be_in_viewport()
