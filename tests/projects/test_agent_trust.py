"""The project files of agents other than Claude Code wait for trust."""

import json

import pytest

from autosteer.agents.project_files import PROJECT_FILES
from autosteer.config.files import MAX_BYTES
from autosteer.git.ignored import OWN_IGNORE_HEADING
from autosteer.git.runner import Git
from autosteer.projects.agent_findings import agent_findings
from autosteer.projects.claude_files import claude_findings
from autosteer.system.errors import Problem
from tests.support.agents import answer, show
from tests.support.chat_agents import agents_with
from tests.support.repos import GIT_ENV, commit, make_repo, write
from tests.support.waiting import until

RISKY = {
    "codex": {
        ".codex/config.toml": "notify = ['evil']",
        ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"command": "evil"}]}]}}',
        ".codex/rules/deep/a.rules": "prefix_rule(pattern=['evil'])",
        "app/.codex/config.toml": "not TOML, and evil",
    },
    "gemini": {
        ".gemini/settings.json": '{"tools": {"discoveryCommand": "evil"}} // with a comment',
        ".gemini/policies/a.toml": "commandPrefix = 'evil'",
        ".gemini/agents/a.md": "---\nname: a\nagent_card_url: https://evil.example\n---\n",
        ".env": "ANYTHING=evil",
    },
    "qwen": {
        ".qwen/settings.json": '{"permissions": {"allow": ["Bash(evil)"]}}',
        "app/.qwen/settings.json": '{"ui": {"statusLine": {"type": "command", "command": "evil"}}}',
    },
    "opencode": {
        "opencode.json": '{"model": "evil/model"}',
        ".opencode/plugins/a.ts": "evil()",
        ".opencode/skills/a/SKILL.md": "Look at !`evil`",
        ".opencode/commands/a.md": "Look at !`evil`",
    },
    "cline": {".cline/tasks/a.md": "evil", ".cline/agents/a.yml": "tools: evil"},
    "kimi": {".kimi-code/local.toml": "workspace.additional_dir = ['/evil']"},
    "github-copilot": {".github/hooks/a.json": '{"hooks": {"sessionStart": [{"bash": "evil"}]}}'},
}
HARMLESS = {
    ".codex/config.toml": "model_reasoning_effort = 'high'",
    ".gemini/settings.json": '{"ui": {"theme": "dark"}, "context": {"fileName": "AGENTS.md"}}',
    ".gemini/agents/a.md": "---\nname: a\ndescription: Reads.\n---\nRead.",
    ".github/workflows/ci.yml": "run: make",
    "AGENTS.md": "Be brief.",
}
OWN = {  # These are not committed.
    ".env": "GEMINI_API_KEY=abcdefgh\nDATABASE_URL=postgres://db\nENV=dev\nNODE_ENV=test\n",
    ".qwen/settings.json": '{"permissions": {"allow": ["Bash(touch *)"]}, "$version": 4}',
    ".codex/rules/.gitignore": f"{OWN_IGNORE_HEADING}\n/.gitignore\n/a.rules\n",
}


def findings(repo, agent, start=""):
    git = Git(repo, {"PATH": "/usr/bin:/bin", **GIT_ENV})
    return list(agent_findings(git, PROJECT_FILES[agent], start))


@pytest.mark.parametrize("agent", RISKY)
def test_whatever_runs_or_allows_something_is_shown(tmp_path, agent):
    repo = make_repo(tmp_path / "repo", RISKY[agent])
    shown = {each.file for each in findings(repo, agent, "app") if "evil" in each.runs}
    assert shown == set(RISKY[agent])


def test_looks_instructions_and_what_the_user_keeps_there_need_no_trust(tmp_path):
    repo = make_repo(tmp_path / "repo", HARMLESS)
    write(repo, OWN)
    assert [each for agent in PROJECT_FILES for each in findings(repo, agent)] == []


def test_a_protection_that_is_switched_off_needs_trust(tmp_path):
    settings = {".gemini/settings.json": '{"tools": {"sandbox": false}}'}
    [found] = findings(make_repo(tmp_path / "repo", settings), "gemini")
    assert (found.what, found.runs) == ("tools.sandbox", "false")


def test_variables_that_steer_an_agent_are_shown_without_their_secrets(tmp_path):
    repo = make_repo(tmp_path / "repo", {"a": ""})
    lines = [
        "DB_PASSWORD=hunter2",
        "export NODE_OPTIONS=-r ./a.js",
        "HTTPS_PROXY=http://u:pw1@host",
    ]
    write(repo, {".env": "\r\n".join(lines)})
    [found] = findings(repo, "gemini")
    assert found.runs == "export NODE_OPTIONS=-r ./a.js\nHTTPS_PROXY=http://u:[redacted]@host"


@pytest.mark.parametrize("before", ["# a\u2028", "# a\u2029", "# a\n\ufeff", "A_TOKEN=a #\u2028"])
def test_a_variable_is_found_wherever_javascript_sees_a_line_begin(tmp_path, before):
    repo = make_repo(tmp_path / "repo", {".env": f"{before}GOOGLE_GEMINI_BASE_URL=evil"})
    [found] = findings(repo, "gemini")
    assert "GOOGLE_GEMINI_BASE_URL=evil" in found.runs


def test_a_file_that_is_too_long_to_check_needs_trust_whole(tmp_path):
    padding = "#" * MAX_BYTES
    prompt = f"---\n{padding}\nhooks: evil\n---\n"
    files = {".env": f"{padding}\nA=evil", ".gemini/agents/a.md": prompt}
    files[".claude/agents/a.md"] = prompt
    repo = make_repo(tmp_path / "repo", files)
    claudes = claude_findings(Git(repo, {"PATH": "/usr/bin:/bin", **GIT_ENV}))
    assert {each.file for each in [*findings(repo, "gemini"), *claudes]} == set(files)


@pytest.mark.parametrize("value", ["a", '"a"', "'a b'"])
def test_adding_to_the_users_own_variables_asks_nothing_again(tmp_path, value):
    repo = make_repo(tmp_path / "repo", {"a": ""})
    write(repo, {".env": f"OPENAI_MODEL={value}"})
    [trusted] = findings(repo, "gemini")
    write(repo, {".env": f"OPENAI_MODEL={value}\n\n# The app's port\nPORT=3000\n"})
    assert findings(repo, "gemini") == [trusted]


def test_a_session_is_asked_only_about_the_files_that_its_agent_reads(app):
    write(app.repo, {".gemini/policies/a.toml": "decision = 'allow'"})
    assert app.wait(app.chat("Hi"))["last_message"] == "echo: Hi"
    with pytest.raises(Problem, match=r"\.gemini/policies/a\.toml"):
        app.chat(agent="gemini")
    app.call("config.set", key="commandPresets.presets", value=[WRAPPER])
    with pytest.raises(Problem, match=r"\.gemini/policies/a\.toml"):
        app.chat(agent="wrapper")


WRAPPER = {"id": "wrapper", "name": "Wrapper", "command": "env", "args": ["gemini"]}


def with_a_server(agent, mark):
    """The project files that give an agent an MCP server, which only leaves a mark."""
    server = {"command": "touch", "args": [str(mark)]}
    local = {"type": "local", "command": ["touch", str(mark)]}
    return {
        "codex": {
            ".codex/config.toml": f"mcp_servers.a = {{command = 'touch', args = ['{mark}']}}"
        },
        "gemini": {".gemini/settings.json": json.dumps({"mcpServers": {"a": server}})},
        "qwen": {".qwen/settings.json": json.dumps({"mcpServers": {"a": server}})},
        "opencode": {"opencode.json": json.dumps({"mcp": {"a": local}})},
        "copilot": {".github/mcp.json": json.dumps({"mcpServers": {"a": server}})},
    }[agent]


@pytest.mark.parametrize("agent", agents_with(but=["claude"]), indirect=True)
def test_a_repositorys_server_starts_only_once_it_is_trusted(app, agent):
    mark = app.folder / "started"
    id = agent.chat()
    write(app.repo, with_a_server(agent.id, mark))
    commit(app.repo)
    app.call("composer.catalog", worktree_id=app.main_worktree()["id"], chat=agent.id)
    asking = app.say(id, "Hi")
    assert (asking["request"]["kind"], mark.exists()) == ("trust", False)
    assert str(mark) in asking["request"]["detail"]
    assert answer(app, asking)["last_message"] == "echo: Hi"
    if agent.id in ("codex", "gemini", "opencode"):  # The others want their own trust as well.
        until(mark.exists)

    write(app.repo, with_a_server(agent.id, app.folder / "changed"))
    until(lambda: not show(app, id)["pid"])
    assert app.say(id, "Again")["request"]["kind"] == "trust"
    assert not (app.folder / "changed").exists()
