"""Whatever an agent does, a text field gets all that is typed into it, and nothing else happens."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.e2e.screen import tool
from tests.support.repos import commit, git, write

# Every letter, since any of them may be a shortcut somewhere.
HALVES = ("Pack my box with 5 dozen ", "liquor jugs [and dare v or d]")
FIELDS = "textarea, [contenteditable=true], input:not([type]), input:is([type=text], [type=search])"
OPTIONS = [{"label": label, "description": "Some"} for label in ("Users", "Groups")]
QUESTION = {"question": "Which?", "header": "Models", "options": OPTIONS, "multiSelect": False}
# Commands that only read, or store what is typed.
HARMLESS = re.compile(
    r"\.(list|changes|diff|uncommitted|suggestMessage|search|read|show|seen|branches|catalog|files"
    r"|folders|listening|state|risks|conflicts|describe|runs|decisions|conversations|draft"
    r"|cited|diffs|log|report|save|mergePreview|submodule_edits)$"
)


class Agent:
    """A real one. Each step raises a request, or answers it so that it rewrites the files."""

    def __init__(self, app):
        self.app, self.rounds = app, itertools.count()
        app.call("config.set", key="worktree.suggestWithHaiku", value=False)
        commit(app.repo, {"m.py": "first = 1\n"})
        session = app.wait(app.task("Hello", branch="feat/x")["id"])
        self.id, self.folder = session["id"], Path(session["path"])
        self.state = session["state"]
        commit(self.folder, {"done.py": "done = 1\n"})
        write(self.folder, {"m.py": "first = 1\nlast = 2\n"})

    def step(self):
        if self.state == "waiting":
            self.app.call("session.answer", id=self.id, decision="allow")
            self.state = self.app.wait(self.id, "idle")["state"]
            return
        number = next(self.rounds)
        rewrite = f"(seq 80; cat m.py) > new; mv new m.py; echo 1 > a{999 - number}.py"
        self.state = self.app.say(self.id, tool("Bash", command=rewrite))["state"]
        assert self.state == "waiting"


class Typist:
    def __init__(self, agent, screen):
        self.agent, self.screen, self.page = agent, screen, screen.page
        self.commands = []
        self.page.on("request", lambda sent: self.commands.append(sent.url.partition("/api/")[2]))

    def type_through_a_turn(self):
        """Each half is begun while the agent takes a step, and ended once the page has that."""
        for half in HALVES:
            with ThreadPoolExecutor(1) as pool:
                step = pool.submit(self.agent.step)
                self.page.keyboard.type(half[:-3], delay=10)
                step.result()
            cards = self.page.locator(":not([inert]) > .inbox-card").filter(has_text="seq 80")
            expect(cards).to_have_count(int(self.agent.state == "waiting"))
            yield
            self.page.keyboard.type(half[-3:])

    def surroundings(self):
        headings = self.page.locator("h1, [role=dialog] h2, .toast").all_inner_texts()
        return headings, self.page.locator("main [role=tab][aria-selected=true]").count()

    def check(self, field):
        """It types in front of a full stop, so that a caret which jumps shows."""
        page, element = self.page, field.element_handle()
        text = "e => e.value ?? e.innerText.trim()"
        original = "" if element.get_attribute("contenteditable") else element.evaluate(text)
        element.fill(".")
        page.keyboard.press("ArrowLeft")
        before, top = self.surroundings(), element.bounding_box()["y"]
        self.commands.clear()
        for _ in self.type_through_a_turn():
            assert element.evaluate("e => e === document.activeElement"), field
            assert element.bounding_box()["y"] == top, field
        assert element.evaluate(text) == "".join(HALVES) + "."
        assert self.surroundings() == before
        assert [name for name in self.commands if name and not HARMLESS.search(name)] == []
        element.fill(original)

    def check_all(self, area):
        fields = area.locator(FIELDS).locator("visible=true")
        expect(fields.first).to_be_visible()
        expect(area.locator(".loading")).to_have_count(0)
        for field in fields.all():
            self.check(field)


@pytest.fixture
def typist(app, open_ui):
    agent, screen = Agent(app), open_ui()
    screen.go_to("feat/x")
    return Typist(agent, screen)


@pytest.mark.thorough
def test_the_fields_of_a_worktree(page, typist):
    screen = typist.screen
    typist.check(screen.composer)
    screen.composer.press_sequentially("/zz")
    page.get_by_role("option", name="New command…").click()
    typist.check_all(screen.dialog)
    page.keyboard.press("Escape")
    screen.panel.get_by_role("button", name="m.py +").click()
    screen.button("Comment on line 2").click()
    typist.check(screen.panel.get_by_label("Comment", exact=True))
    page.keyboard.press("Escape")
    for view in ("Show status", "Show trace"):
        screen.run(view)
        typist.check_all(page.locator(".status-panel, .trace"))


@pytest.mark.parametrize(
    "dialogs",
    [
        ["Commit", "Merge into parent", "Pull request", "New task", "Rename session"],
        ["Set-up, Run", "Open a repository", "Clone a repository", "Report a bug"],
        ["Search or run", "Search conversations", "Earlier conversations", "Continue in another"],
    ],
    ids=["work", "projects", "choosers"],
)
@pytest.mark.thorough
def test_the_fields_of_dialogs(github, page, typist, dialogs):
    screen = typist.screen
    for name in dialogs:
        if name == "Search or run":
            page.keyboard.press("ControlOrMeta+K")
        else:
            screen.run(name)
            expect(page.get_by_placeholder("Go to a worktree")).to_be_hidden()
        if name == "Set-up, Run":
            screen.button("Add", screen.dialog).click()
        typist.check_all(screen.dialog)
        page.keyboard.press("Escape")


@pytest.mark.thorough
def test_the_fields_of_pages(page, typist):
    screen = typist.screen
    screen.run("Tasks")
    typist.check_all(screen.main)
    screen.run("Settings")
    typist.check(page.get_by_label("Search settings"))
    screen.button("Set-up and checks").click()
    typist.check(screen.main.locator(".setting").locator(FIELDS).first)
    page.get_by_label("Search settings").fill("presets")
    screen.button("Add a preset").click()
    typist.check_all(screen.dialog)


def test_a_shell_and_its_find_field(page, typist):
    screen = typist.screen
    screen.run("New shell")
    expect(screen.terminal).to_contain_text(re.compile("[$#] "))
    screen.type_in_terminal("# ")
    for _ in typist.type_through_a_turn():
        expect(screen.terminal_input).to_be_focused()
    expect(screen.terminal).to_contain_text("".join(HALVES))
    page.keyboard.press("Control+Shift+F")
    typist.check(page.get_by_label("Find in terminal"))


@pytest.mark.thorough
def test_the_fields_that_answer_other_agents(app, page, typist):
    screen, inbox = typist.screen, typist.screen.inbox
    app.wait(app.task("Hello", branch="finished")["id"])
    app.wait(app.task(tool("Bash", command="touch a"), branch="permission")["id"])
    app.wait(app.task(tool("AskUserQuestion", questions=[QUESTION]), branch="question")["id"])
    inbox.get_by_role("button", name="1 ready to review").click()
    screen.button("Other…", inbox).click()
    screen.button("More answers", inbox).click()
    page.get_by_role("menuitem", name="Deny with a reason").click()
    expect(inbox.locator(FIELDS)).to_have_count(3)
    typist.check_all(inbox)
    for branch in ("permission", "question"):
        screen.go_to(branch)
        typist.check_all(screen.chat)


def test_the_rest_of_a_sentence_goes_nowhere_else_when_its_field_goes(app, page, typist):
    screen, folder = typist.screen, typist.agent.folder
    main = git(app.repo, "rev-parse", "main")
    screen.run("Merge into parent")
    message = screen.dialog.get_by_label("Commit message")
    message.fill("Say why")
    commit(folder, message="The agent's own")
    expect(message).to_be_hidden()
    expect(page.locator("[role=dialog]:focus-within")).to_be_visible()
    page.keyboard.type(" it is so\n")
    expect(page.locator(".toast")).to_contain_text("Say why it is so")
    expect(screen.button("Merge", screen.dialog)).to_be_enabled()
    assert "worktree.merge" not in typist.commands and git(app.repo, "rev-parse", "main") == main
    page.keyboard.press("Escape")

    other = app.wait(app.task(tool("Bash", command="touch a"), branch="other")["id"])
    screen.button("More answers", screen.inbox).click()
    page.get_by_role("menuitem", name="Deny with a reason").click()
    screen.inbox.get_by_label("Say what to do instead").fill("Do not")
    app.call("session.answer", id=other["id"], decision="deny")
    expect(screen.composer).to_be_focused()
    page.keyboard.type(" do that\n")
    expect(page.locator(".toast").last).to_contain_text("Do not do that")
    assert "session.send" not in typist.commands
    page.keyboard.type("Meant for here")
    expect(screen.composer).to_have_text("Meant for here")


@pytest.mark.parametrize("shell", [True, False], ids=["shell", "chat"])
def test_a_session_that_comes_into_view_leaves_the_focus_with_a_typist(app, page, open_ui, shell):
    made = app.json("worktree", "new", "feat/x")
    write(made["path"], {"m.py": "first = 1\n"})
    screen = open_ui()
    screen.go_to("feat/x")
    screen.button("Comment on line 1").click()
    page.keyboard.type(HALVES[0])
    app.call("session.new", worktree_id=made["id"], shell=shell, prompt=None if shell else "Hello")
    expect(screen.terminal if shell else screen.chat).to_contain_text(re.compile("[$#] |echo"))
    page.keyboard.type(HALVES[1])
    expect(screen.panel.get_by_label("Comment", exact=True)).to_have_value("".join(HALVES))
