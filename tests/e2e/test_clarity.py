"""What is on screen can be read, and told apart."""

import json

from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.repos import commit, git, make_repo, write


def test_a_plan_is_read_and_approved_from_needs_you(app, open_ui):
    app.project()
    task = app.task(tool("ExitPlanMode"), branch="plans", mode="plan")
    app.call("session.rename", id=task["id"], name="Pricing")
    screen = open_ui()
    expect(screen.inbox).to_contain_text("Pricing")
    screen.button("Review…", screen.inbox).click()
    expect(screen.dialog).to_contain_text("Go ahead with this plan?")
    expect(screen.dialog).to_contain_text("Pricing")
    expect(screen.dialog.get_by_text("Approve and", exact=True)).to_have_count(0)
    screen.dialog.get_by_role("button", name="Approve plan").click()
    app.wait(task["id"], "idle")
    expect(screen.dialog).to_be_hidden()
    expect(screen.title).to_have_text("main")


def test_needs_you_offers_no_trust_in_what_it_does_not_show_whole(app, open_ui):
    id = app.chat("one")
    app.wait(id)
    hooks = [{"type": "command", "command": f"echo step-{number}"} for number in range(30)]
    settings = json.dumps({"hooks": {"Stop": [{"hooks": hooks}]}})
    commit(app.repo, {".claude/settings.json": settings})
    app.call("session.send", id=id, text="two")
    screen = open_ui()
    expect(screen.inbox).to_be_visible()
    expect(screen.button("Trust", screen.inbox)).to_have_count(0)
    screen.button("Review…", screen.inbox).click()
    expect(screen.dialog).to_contain_text("echo step-29")
    screen.button("Trust and continue", screen.dialog).click()
    expect(screen.reply("echo: two")).to_be_visible()


def test_projects_of_one_name_are_told_apart_and_say_what_they_count(app, open_ui):
    for owner in ("work", "play"):
        repo = make_repo(app.folder / owner / "shop")
        worktree_id = app.main_worktree(repo)["id"]
    app.call("session.new", worktree_id=worktree_id, prompt=tool("Bash", command="touch a"))
    screen = open_ui()
    expect(screen.sidebar.get_by_role("region", name="work/shop")).to_be_visible()
    expect(screen.sidebar.get_by_role("region", name="play/shop")).to_contain_text("1 waiting")
    expect(screen.inbox).to_contain_text("play/shop")


def test_an_open_menu_has_no_tooltip_over_it(app, page, open_ui):
    app.project()
    button = open_ui().button("More actions")
    button.click()
    expect(page.get_by_role("menu")).to_be_visible()
    expect(button).to_have_attribute("title", "")
    page.keyboard.press("Escape")
    expect(button).to_have_attribute("title", "More actions")


def test_five_tabs_fit_beside_the_panel(app, open_ui):
    for number in range(5):
        app.chat(name=f"Chat {number}")
    screen = open_ui()
    expect(screen.panel).to_be_visible()
    for number in range(5):
        expect(screen.tab(f"Chat {number}")).to_be_in_viewport(ratio=0.99)


def test_a_base_is_found_by_typing(app, page, open_ui):
    for name in ("release/1", "release/2", "spike"):
        git(app.repo, "branch", name)
    app.project()
    screen = open_ui()
    screen.run("New task")
    screen.button("Base: main").click()
    page.get_by_placeholder("Start from…").fill("se/2")
    page.keyboard.press("Enter")
    expect(screen.button("Base: release/2")).to_be_focused()
    screen.dialog.get_by_label("Branch").fill("fix")
    screen.button("Create worktree").click()
    expect(screen.row("fix")).to_contain_text("release/2")


def test_a_review_goes_to_the_agent_that_wrote_the_change(app, page, open_ui):
    made = tool("Write", file_path=str(app.repo / "a.txt"), content="one\n")
    app.wait(app.chat(made, name="Author", mode="acceptEdits"))
    app.wait(app.chat("Explain it", name="Reader"))
    screen = open_ui()
    screen.tab("Reader").click()
    screen.panel.get_by_role("region", name="Files").press("n")
    page.keyboard.press("c")
    screen.panel.get_by_role("textbox").fill("Why?")
    expect(screen.button("Send to: Author")).to_be_visible()


def test_a_first_preset_does_not_become_the_default(app, page, open_ui):
    app.project()
    screen = open_ui()
    page.keyboard.press("ControlOrMeta+,")
    screen.button("Agents", screen.main).click()
    expect(screen.button("Default preset: Claude Code")).to_be_visible()
    screen.button("Add a preset").click()
    screen.dialog.get_by_label("Name", exact=True).fill("Brief")
    screen.dialog.get_by_label("Command", exact=True).fill("claude")
    screen.button("Save").click()
    expect(page.get_by_label("Setting: Presets")).to_contain_text("Brief")
    assert [p["name"] for p in app.call("preset.list")["presets"] if p["default"]] == [
        "Claude Code"
    ]


def test_a_vue_file_is_highlighted(app, open_ui):
    write(app.repo, {"App.vue": "<template><p>Hi</p></template>\n<script>const a = 1</script>\n"})
    app.project()
    panel = open_ui().panel
    expect(panel.locator(".hljs-name").first).to_have_text("template")
    expect(panel.locator(".hljs-keyword")).to_have_text("const")
