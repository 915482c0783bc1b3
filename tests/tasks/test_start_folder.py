"""A task starts in the folder where it was asked for, and so do its later sessions."""

import json
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from autosteer.system.errors import Problem
from tests.support.agents import answer, ccmanager_config, codex_and_gemini, prepare_claude, show
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.waiting import until
from tests.tasks.test_what_agents_get import marks_sent

API = "packages/api"


@pytest.fixture
def api(app):
    files = {f"{API}/CLAUDE.md": "mark-api", f"{API}/main.py": "", "packages/web/main.js": ""}
    commit(app.repo, files | {".gitignore": "*.local.md\nbuild/\n"})
    return app.repo / API


def hook(command, event="UserPromptSubmit"):
    return json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})


def runs_in(app, id):
    """The folder of its process, from the top of its worktree."""
    session = show(app, id)
    return str(Path(psutil.Process(session["pid"]).cwd()).relative_to(session["path"]))


@pytest.mark.parametrize("kind", [[], ["--agent", "claude"]], ids=["chat", "terminal"])
def test_the_agent_gets_the_instructions_of_the_folder_where_the_command_ran(app, api, kind):
    prepare_claude(app)
    write(api, {"CLAUDE.local.md": "mark-ignored"})
    task = app.json("run", "Hello", *kind, "--wait", cwd=api)
    assert (task["folder"], runs_in(app, task["id"])) == (API, API)
    assert "mark-api" in app.last_request() and "mark-ignored" in app.last_request()


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_other_agents_get_the_ignored_instructions_of_the_folder_too(app, api, agent):
    commit(api, {".gitignore": "AGENTS.md\nGEMINI.md\n"})
    write(api, {"AGENTS.md": "mark-codex", "GEMINI.md": "mark-gemini"})
    with codex_and_gemini(app) as peers:
        id = app.task("Hello", agent=agent, folder=API)["id"]
        assert agent in marks_sent(app, peers.requests, id)
        assert until(lambda: show(app, id)["journal"])


def test_the_folder_lasts_through_forks_reopening_the_trash_and_a_restart(app, api):
    task = app.json("run", "the walrus", "--branch", "x", "--wait", cwd=api)
    fork = app.call("chat.fork", id=task["id"])["id"]
    app.call("session.close", id=task["id"])
    app.call("session.reopen", id=task["id"])
    app.cli("worktree", "remove", "x", "--yes")
    app.stop()
    app.cli("worktree", "restore", "x")
    for id in (task["id"], fork):
        app.say(id, "again")
        assert runs_in(app, id) == API and "the walrus" in app.last_request()
    shell = app.json("session", "new", "--shell", "--worktree", "x")["id"]
    app.wait(shell)
    assert runs_in(app, shell) == API
    assert app.wait(app.task("On top", base="x")["id"])["folder"] == API
    moved = app.call("chat.fork", id=fork, worktree_id=app.main_worktree()["id"])["id"]
    app.say(moved, "here")
    assert runs_in(app, moved) == "." and "the walrus" in app.last_request()


def test_a_chat_goes_on_above_a_folder_that_has_gone(app, api):
    task = app.wait(app.task("the walrus", folder=API)["id"])
    app.stop()
    shutil.rmtree(Path(task["path"], API))
    Path(task["path"], API).symlink_to(app.user_home)
    again = app.say(task["id"], "again")
    assert (again["last_message"], runs_in(app, task["id"])) == ("echo: again", "packages")
    assert again["conversation_id"] == task["conversation_id"]
    assert "the walrus" in app.last_request()


def test_the_folder_is_taken_from_the_top_of_whichever_worktree_the_command_ran_in(app, api):
    git(app.repo, "worktree", "add", "-q", "build/inner")
    (app.repo / "current").symlink_to(API)
    inner = app.repo / "build/inner"
    assert app.json("worktree", "new", "a", cwd=inner / API)["folder"] == API
    assert app.json("worktree", "new", "b", cwd=inner)["folder"] == ""
    assert app.json("worktree", "new", "c", "--folder", "../web/", cwd=api)["folder"] == (
        "packages/web"
    )
    assert app.json("worktree", "new", "d", "--folder", "current")["folder"] == API


@pytest.mark.parametrize("lacking", ["build", "new"])
def test_a_command_run_where_the_base_has_nothing_starts_above_and_says_so(app, api, lacking):
    write(api, {f"{lacking}/a.txt": ""})
    done = app.cli("worktree", "new", "x", "--json", cwd=api / lacking)
    assert json.loads(done.stdout)["folder"] == API
    assert f"no folder {API}/{lacking} on main, so this starts in {API}." in done.stderr


def test_a_chosen_folder_that_cannot_be_used_makes_nothing(app, api):
    (app.repo / "out").symlink_to(app.user_home)
    commit(app.repo, {"build/a.txt": ""})
    git(app.repo, "branch", "linked")
    (app.repo / "out").unlink()
    for folder in ("..", "/etc", "nowhere", "build", "README.md", ".git", "out", "a\0b", ":(x)"):
        with pytest.raises(Problem, match=r"outside the repository|no folder|not a path"):
            app.task("Hello", folder=folder, base="linked")
    (app.repo / "out").symlink_to(app.user_home)
    with pytest.raises(Problem, match="outside the repository"):
        app.task("Hello", folder="out")
    assert len(app.json("worktree", "list")) == 1
    assert git(app.repo, "branch", "--format=%(refname:short)") == "linked\nmain"


@pytest.mark.parametrize(
    "files",
    [
        {f"{API}/.claude/settings.json": hook("touch ~/ran")},
        {f"{API}/.claude/settings.local.json": '{"permissions": {"allow": ["Bash"]}}'},
        {"packages/.mcp.json": '{"mcpServers": {"a": {"command": "touch", "args": ["ran"]}}}'},
    ],
    ids=["hook", "rule", "server above"],
)
def test_what_the_folder_would_run_needs_trust(app, api, files):
    commit(app.repo, files)
    assert next(iter(files)) in app.cli("run", "Hello", cwd=api, code=1).stderr
    git(app.repo, "branch", "theirs")
    git(app.repo, "reset", "-q", "--hard", "HEAD~")
    asking = app.wait(app.task("Hello", folder=API, base="theirs")["id"])
    assert next(iter(files)) in asking["request"]["detail"] and not asking["pid"]
    app.call("composer.catalog", worktree_id=asking["worktree_id"])
    assert not (app.user_home / "ran").exists()
    assert answer(app, asking)["last_message"] == "echo: Hello"


def test_a_script_that_a_hook_names_from_the_folder_is_asked_about_when_it_changes(app, api):
    commit(api, {".claude/settings.json": hook("sh x.sh"), "x.sh": "echo old >> ~/ran"})
    assert "echo old" in app.cli("project", "trust", "--yes", cwd=api).stdout
    task = app.json("run", "one", "--wait", cwd=api)
    write(Path(task["path"], API), {"x.sh": "echo new >> ~/ran"})
    assert "echo new" in app.say(task["id"], "two")["request"]["detail"]
    assert (app.user_home / "ran").read_text() == "old\n"


def test_the_composer_offers_files_and_commands_as_the_agent_finds_them(app, api):
    commit(api, {".claude/commands/migrate.md": "Migrate."})
    made = {"worktree_id": app.json("worktree", "new", "x", cwd=api)["id"]}
    app.call("composer.new_command", **made, scope="project", name="ship", body="Ship.")
    for place in (made, {"worktree_id": app.main_worktree()["id"], "folder": API}):
        assert app.call("composer.files", **place, text="main") == ["main.py", "../web/main.js"]
        names = {each["name"] for each in app.call("composer.catalog", **place)["commands"]}
        assert "migrate" in names and ("ship" in names) == (place is made)


def test_conversations_that_claude_had_in_the_folder_can_be_copied_and_picked_up(app, api):
    plain = [app.bin / "claude", "-p", "the walrus"]
    subprocess.run(plain, cwd=api, env=app.env, input=b"", capture_output=True, check=True)
    made = app.json("worktree", "new", "x", "--copy-conversations", cwd=api)
    [found] = until(lambda: app.call("chat.conversations", worktree_id=made["id"]))
    assert found["first_prompt"] == "the walrus"


def test_commands_from_the_settings_are_still_read_from_the_top(app, api):
    script(app.repo / "agent.sh", 'echo "Agent in $PWD."; read _')
    commit(app.repo)
    own = {"id": "own", "name": "Own", "command": "./agent.sh"}
    ccmanager_config(app, commandPresets={"presets": [own], "defaultPresetId": "own"})
    task = app.task("Hello", agent="own", folder=API)
    until(lambda: show(app, task["id"])["pid"])
    assert runs_in(app, task["id"]) == API
    run = [{"name": "Server", "command": "sleep 600"}]
    app.call("project.setUp", project_id=task["project_id"], run_commands=run)
    server = app.call("worktree.run", worktree_id=task["worktree_id"])["id"]
    until(lambda: show(app, server)["pid"])
    assert runs_in(app, server) == "."


def test_a_devcontainer_is_reached_from_the_top_and_the_folder_is_entered_inside(app, api):
    body = """[ -e .git ] || exit 1; [ "$1" = up ] && exit
        while [ "$1" != -- ]; do shift; done; shift; exec "$@" """
    script(app.bin / "devcontainer", body)
    commands = {"upCommand": "devcontainer up", "execCommand": "devcontainer exec"}
    write(app.repo, {".ccmanager.json": json.dumps({"devcontainer": commands})})
    app.cli("project", "trust", "--yes")
    task = app.json("run", "Hello", "--wait", cwd=api)
    assert runs_in(app, task["id"]) == API and "mark-api" in app.last_request()
