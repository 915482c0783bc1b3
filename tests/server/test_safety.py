"""Safety rules that no walk through a feature would miss if they were gone."""

import json
import os
from contextlib import closing
from http.client import HTTPConnection
from unittest.mock import Mock

import pytest

from autosteer.git.runner import Git
from autosteer.system import desktop
from autosteer.system.errors import Problem
from tests.support.repos import git, write


def test_the_page_may_load_only_our_own_code_and_gets_no_cookie(app):
    with closing(HTTPConnection("127.0.0.1", app.client.port)) as connection:
        connection.request("GET", "/")
        headers = connection.getresponse().headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["script-src"]) == ("'self'", "'self' 'unsafe-eval'")
    assert (policy["img-src"], policy["frame-ancestors"]) == ("'self' data: blob:", "'none'")
    assert "Set-Cookie" not in headers
    for private in (app.home.root, app.home.logs, app.home.run, app.home.database):
        assert private.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("url", ["file:///notes.txt", "vscode://file/x", "/notes.txt", "-x"])
def test_a_link_opens_no_file_or_program(url, monkeypatch):
    monkeypatch.setattr(desktop, "open_address", Mock())
    with pytest.raises(Problem, match="Only http"):
        desktop.open_link(url)


def test_the_bridge_serves_no_other_page():
    from autosteer.window.bridge import Bridge

    window, machine = Mock(), Mock(**{"page.url": "http://127.0.0.1:1"})
    Bridge(window, machine, Mock(), Mock())
    window.get_current_url.return_value = "http://127.0.0.1:10/"
    for call in window.expose.call_args.args:
        assert "own page" in call()["error"]["message"]


def test_the_composer_reads_no_settings_of_an_untrusted_repository(app):
    ran = app.folder / "ran"
    write(app.repo, {".claude/settings.json": json.dumps({"apiKeyHelper": f"touch {ran}; echo k"})})
    del app.env["ANTHROPIC_API_KEY"]
    assert app.call("composer.catalog", worktree_id=app.main_worktree()["id"])["commands"]
    assert not ran.exists()


def test_haiku_is_asked_in_an_empty_folder_with_no_tools(app):
    app.wait(app.chat("one"))
    app.api.requests.clear()
    write(app.repo, {"CLAUDE.md": "The walrus rule"})
    app.api.structured = {"message": "Add the rules"}
    app.call("worktree.suggestMessage", worktree_id=app.main_worktree()["id"])
    asked = [request for request in app.api.requests if request.get("tools")]
    offered = {tool["name"] for request in asked for tool in request["tools"]}
    assert offered - {"DeferredToolPlaceholder"} == {"StructuredOutput"}
    assert "walrus" not in json.dumps(asked)
    assert str(app.repo) not in json.dumps(asked)


def test_trust_is_checked_again_at_each_spawn_commit_and_hook(app):
    id, worktree = app.chat(), app.main_worktree()
    ran = app.folder / "ran"
    hook = {"type": "command", "command": f"touch {ran}"}
    write(app.repo, {".claude/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})})
    assert app.say(id, "Hello")["request"]["kind"] == "trust"
    app.call("session.answer", id=id, decision="deny")

    git(app.repo, "config", "filter.x.clean", f"touch {ran}; cat")
    write(app.repo, {".gitattributes": "* filter=x"})
    with pytest.raises(Problem, match="not trusted"):
        app.call("worktree.commit", worktree_id=worktree["id"], message="Work", everything=True)
    git(app.repo, "config", "--remove-section", "filter.x")

    hooks = {"pre_creation": {"command": f"touch {ran}", "enabled": True}}
    write(app.repo, {".ccmanager.json": json.dumps({"worktreeHooks": hooks})})
    with pytest.raises(Problem, match="not trusted"):
        app.call("worktree.new", project_id=worktree["project_id"], branch="new")
    assert not ran.exists()


def test_auto_approval_is_off_until_it_is_switched_on(app):
    app.api.structured = {"needsPermission": False}
    request = app.wait(app.chat('%%tool Bash {"command": "touch a"}'))["request"]
    assert (request["judging"], bool(request["verdict"])) == (False, False)


def test_our_git_does_not_refresh_the_users_index(app):
    os.utime(app.repo / "README.md", (1, 1))
    before = (app.repo / ".git/index").read_bytes()
    Git(app.repo, app.env).run("status")
    assert (app.repo / ".git/index").read_bytes() == before
