"""Safety rules that no walk through a feature would miss if they were gone."""

import json
import urllib.request
from unittest.mock import Mock

import pytest

from autosteer.system import desktop
from autosteer.system.errors import Problem
from tests.support.repos import write
from tests.support.ui import build_ui


def test_the_page_may_load_only_our_own_code_and_gets_no_cookie(app):
    build_ui()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(app.client.url) as page:
        headers = page.headers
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
    write(app.repo, {"CLAUDE.md": "The walrus rule"})
    app.api.structured = {"message": "Add the rules"}
    app.call("worktree.suggestMessage", worktree_id=app.main_worktree()["id"])
    asked = [request for request in app.api.requests if request.get("tools")]
    offered = {tool["name"] for request in asked for tool in request["tools"]}
    assert offered - {"DeferredToolPlaceholder"} == {"StructuredOutput"}
    assert "walrus" not in json.dumps(asked)
    assert str(app.repo) not in json.dumps(asked)
