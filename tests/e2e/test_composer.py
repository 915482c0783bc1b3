"""Writing prompts: pickers, attachments, history, vim, queueing and drafts."""

import base64
import json
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.e2e.screen import tool, until_saved
from tests.support.repos import write
from tests.support.waiting import until

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
HAND_OVER = """(box, [how, name, text]) => {
    const data = new DataTransfer();
    data.items.add(new File([text], name));
    const options = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
    box.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, options));
}"""


def pick(screen, picker, choice):
    screen.page.get_by_role("button", name=f"{picker}:").click()
    screen.page.get_by_role("menuitemradio", name=choice).first.click()
    expect(screen.page.get_by_role("button", name=f"{picker}: {choice.split()[0]}")).to_be_visible()


@contextmanager
def slow_files(page):
    """The file picker gets no answer until the block ends."""
    page.route("**/api/composer.files", lambda _: None)
    yield
    page.unroute("**/api/composer.files")  # It lets the waiting requests go on.


def test_commands_and_files_come_from_pickers_and_a_new_command_works_at_once(app, page, open_ui):
    write(
        app.repo, {"api/throttle.py": "LIMIT = 5551\n", ".gitignore": "*.log\n", "throttle.log": ""}
    )
    command = "---\ndescription: Tidy imports\nargument-hint: <file>\n---\nTidy $ARGUMENTS"
    write(app.user_home, {".claude/commands/py/tidy.md": command})
    app.project()
    # While it asks for new options, a picker shows the old ones and takes no click.
    picker = page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)")
    screen, options = open_ui(), picker.get_by_role("option")

    screen.composer.press_sequentially("See @thro")
    expect(options).to_have_text(["api/throttle.py"])
    page.keyboard.press("Enter")
    expect(screen.composer).to_have_text("See @api/throttle.py ")
    page.keyboard.press("Enter")
    expect(screen.reply("echo:")).to_be_visible()
    assert "LIMIT = 5551" in app.last_request()

    screen.wait_until_idle()
    screen.composer.press_sequentially("/tid")
    expect(options.first).to_contain_text("/py:tidy <file>Tidy imports")
    page.keyboard.press("Tab")
    screen.composer.press_sequentially("a.py\n")
    expect(screen.reply("Tidy a.py")).to_be_visible()

    # A fast typist's keys do what a slow one's do.
    with slow_files(page):
        page.keyboard.type("Fast @thro")
        page.keyboard.press("Tab")
        page.keyboard.type("and @READ\nthen\n")
    expect(screen.reply("echo: Fast @api/throttle.py and @README.md then")).to_be_visible()
    screen.send("%%slow 20000 0.05")
    expect(screen.reply("chunk1")).to_be_visible()
    with slow_files(page):
        page.keyboard.type("@thro\nttle")
        page.keyboard.press("Escape")  # It neither sends the text nor stops the turn.
        expect(screen.composer).to_have_text("@throttle")
    screen.composer.fill("")
    screen.main.get_by_role("button", name="Stop").click()
    screen.wait_until_idle()

    # A click on the picker's edge leaves the focus in the text.
    screen.composer.press_sequentially("/")
    expect(options.first).to_be_visible()
    picker.get_by_role("listbox").focus()
    expect(screen.composer).to_be_focused()
    page.keyboard.type("shout")
    options.filter(has_text="New command").click()
    screen.dialog.get_by_label("Prompt").fill("Shout $ARGUMENTS")
    screen.button("Create command").click()
    expect(screen.composer).to_have_text("/shout ")
    screen.composer.press_sequentially("loudly\n")
    expect(screen.reply("Shout loudly")).to_be_visible()

    screen.wait_until_idle()
    screen.composer.press_sequentially("/compact\n")
    expect(screen.chat.get_by_text("Compacted the conversation")).to_be_visible()
    screen.wait_until_idle()
    screen.send("/clear")
    expect(screen.chat.get_by_text("starts afresh")).to_be_visible()
    screen.send("Fresh")
    expect(screen.reply("echo: Fresh")).to_be_visible()
    assert "loudly" not in app.last_request()


def test_choices_attachments_and_a_draft_reach_claude_after_a_restart(app, page, open_ui):
    app.chat()
    screen = open_ui()
    pick(screen, "Permission mode", "Accept edits")
    pick(screen, "Model", "Sonnet 5")
    pick(screen, "Effort", "Low effort")
    files = {
        "dot.png": PNG,
        "core.bin": b"\0\1",
        "huge.txt": b"a" * 600_000,
        "vast.png": PNG * 200_000,
    }
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )
    for refusal in ("core.bin is not text", "huge.txt is larger than 0.5", "vast.png is larger"):
        expect(page.get_by_role("alert").filter(has_text=refusal)).to_be_visible()
    screen.composer.evaluate(HAND_OVER, ["paste", "pasted.txt", "\ufeffthe walrus"])
    screen.composer.evaluate(HAND_OVER, ["drop", "dropped.txt", "the otter"])
    screen.composer.fill("Look")
    until(lambda: json.dumps(app.call("ui.load")).count("media_type") == 3)
    until_saved(app, "Look")
    page.goto("about:blank")
    app.stop()

    screen = open_ui()
    expect(screen.composer).to_have_text("Look")
    screen.composer.dispatch_event("keydown", {"key": "Enter", "keyCode": 229, "isComposing": True})
    screen.composer.press_sequentially(" here\n")
    expect(screen.reply("echo: Look here")).to_be_visible()
    expect(screen.chat.get_by_role("listitem")).to_have_count(3)
    sent = app.last_request()
    assert all(part in sent for part in ('"image/png"', '"the walrus"', '"the otter"'))
    assert "sonnet" in json.loads(sent)["model"]
    assert json.loads(sent)["output_config"]["effort"] == "low"
    assert app.call("session.show", id=app.chat())["mode"] == "acceptEdits"


def test_a_message_steers_is_queued_or_is_taken_back(app, page, open_ui):
    id = app.chat("First" + tool("Bash", command="touch a"))
    screen = open_ui()
    expect(screen.button("Allow", screen.chat)).to_be_visible()
    screen.send("Mistake")
    screen.button("Take back").click()
    expect(screen.composer).to_have_text("Mistake")
    screen.send("Afterwards", "Alt+Enter")
    expect(screen.main.get_by_text("Queued for after this turn")).to_be_visible()
    screen.send("Use tabs")
    page.keyboard.press("ControlOrMeta+Shift+Enter")
    expect(screen.reply("echo: Afterwards")).to_be_visible()
    assert [item["text"][:8] for item in app.items(id, "prompt")] == [
        "First %%",
        "Use tabs",
        "Afterwar",
    ]
    assert "Mistake" not in app.last_request()


def test_the_arrows_recall_prompts_but_not_over_typed_text(app, page, open_ui):
    app.call("ui.save", values={"history": ["Afterwards"]})
    app.project()
    screen = open_ui()
    screen.send("Use tabs")
    expect(screen.reply("echo: Use tabs")).to_be_visible()
    screen.composer.press("ArrowUp")
    screen.composer.press("ArrowUp")
    expect(screen.composer).to_have_text("Afterwards")
    screen.composer.fill("one two")
    screen.composer.press("ArrowUp")
    expect(screen.composer).to_have_text("one two")

    screen.button("Attach files").focus()
    assert page.evaluate("getSelection().rangeCount") == 0  # WebKit would go on typing there.


def test_vim_keys_edit_the_draft(app, open_ui):
    app.project()
    screen = open_ui()
    screen.composer.fill("one two")
    app.call("config.set", key="settings.vimMode", value=True)
    expect(screen.main.get_by_text("insert", exact=True)).to_be_visible()
    screen.composer.press("Escape")
    expect(screen.main.get_by_text("normal", exact=True)).to_be_visible()
    screen.composer.press_sequentially("0dw")
    expect(screen.composer).to_have_text("two")


def test_attachments_keep_their_order_and_send_waits_for_them(app, page, open_ui):
    id, held = app.chat(), []
    screen = open_ui()
    page.route("**/api/attachment.add", lambda route: held.append(route))
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": PNG} for name in ("first.png", "second.png")]
    )
    screen.composer.fill("Compare them")
    screen.button("Send").click()
    until(lambda: page.evaluate("true") and len(held) == 2)
    for route in sorted(held, key=lambda route: "first.png" in route.request.post_data):
        route.fulfill(response=route.fetch())

    expect(screen.reply("echo: Compare them")).to_be_visible()
    [prompt] = app.items(id, "prompt")
    assert [file["name"] for file in prompt["attachments"]] == ["first.png", "second.png"]


def test_a_prompt_whose_reply_was_lost_is_not_sent_twice(app, page, open_ui):
    id = app.chat()
    screen = open_ui()
    page.route("**/api/chat.send", lambda route: (route.fetch(), route.abort()), times=1)
    screen.composer.fill("Once")
    screen.composer.press("Enter")
    expect(screen.reply("echo: Once")).to_be_visible()
    expect(screen.composer).to_have_text("Once")
    screen.button("Send").click()
    expect(screen.composer).not_to_contain_text("Once")
    assert len(app.items(id, "prompt")) == 1

    screen.send("Once")
    expect(screen.reply("echo: Once")).to_have_count(2)
