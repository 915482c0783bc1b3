"""Reading one scrolling diff while an agent writes, and then only the second round."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.repos import commit, write
from tests.support.waiting import until

NAMES = [f"pkg/file{number}.py" for number in range(30)]


def source(name, changed="old"):
    lines = [f"value_{number} = '{name}'" for number in range(1, 101)]
    lines[49] = f"middle = '{changed} {name}'"
    return "\n".join(lines) + "\n"


def test_a_long_diff_is_searched_held_still_and_read_again_since_the_review(app, page, open_ui):
    commit(app.repo, {name: source(name) for name in NAMES})
    path = Path(app.json("worktree", "new", "feat/x")["path"])
    commit(path, {name: source(name, "new") for name in NAMES}, "Renew all")
    write(path, {"uv.lock": "a needle\n"})
    assert [each["subject"] for each in app.json("worktree", "log", "feat/x")] == ["Renew all"]
    screen = open_ui()
    screen.go_to("feat/x")
    screen.run("Show changes")
    main, keys = screen.main, page.keyboard
    chosen, tree = main.locator(".diff-row.chosen"), main.get_by_role("region", name="Files")
    expect(tree).to_be_focused()
    expect(main).to_contain_text("0 of 31 viewed")

    keys.type("vnn")
    expect(chosen.last).to_contain_text("new pkg/file2.py")
    keys.press("/")
    keys.type("NEEDLE")
    expect(chosen).to_contain_text("a needle")
    main.get_by_label("Text to find in changes").fill("new pkg/file20")
    expect(chosen).to_contain_text("new pkg/file20.py")
    keys.press("Escape")

    place = chosen.bounding_box()
    above = "".join(f"above = {number}\n" for number in range(40))
    write(path, {"a/first.py": above, NAMES[20]: above + source(NAMES[20], "new")})
    expect(chosen.locator(".line-number")).to_have_text("90")
    assert chosen.bounding_box()["y"] == place["y"]

    card = main.get_by_role("article", name=f"Diff of {NAMES[20]}")
    screen.button("Show the first 20 of them", card).last.click()
    screen.button("Comment on line 100", card).click()
    keys.type("An unchanged line\n")
    expect(main).to_contain_text("1 of 32 viewed")
    screen.run("Send review to agent")
    expect(screen.reply("I have reviewed")).to_be_visible()
    assert f"{NAMES[20]}:100" in app.last_request()

    commit(path, {NAMES[7]: source(NAMES[7], "newer")}, "Second round")
    screen.run("Show changes since my last review")
    screen.button(f"Viewed {NAMES[7]}").click()
    which = {"worktree_id": app.json("worktree", "list")[-1]["id"], "scope": "review"}
    until(lambda: not app.call("worktree.changes", **which))
    expect(main).to_contain_text("1 of 1 viewed")

    main.get_by_role("region", name="Commits").get_by_text("Renew all").click()
    expect(main).to_contain_text("0 of 30 viewed")
    tree.get_by_text("file3.py").click(button="right")
    page.get_by_role("menuitem", name="Mark as viewed").click()
    expect(main).to_contain_text("1 of 30 viewed")

    main.get_by_role("button", name="Compare: ").click()
    page.get_by_text("A commit, a range or a worktree…").click()
    screen.dialog.get_by_role("option").filter(has_text="its files as they are").click()
    screen.button("Viewed a/first.py").click()
    expect(main).to_contain_text("1 of 32 viewed")
    write(app.repo, {"a/first.py": "only the other side changes\n"})
    expect(main.locator(".diff-row.deleted").first).to_contain_text("only the other side changes")
    expect(main).to_contain_text("0 of 32 viewed")
