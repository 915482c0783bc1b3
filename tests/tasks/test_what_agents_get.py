"""What reaches the model from a task, compared with what reaches it from the user's checkout."""

import json
import re
from pathlib import Path

import pytest

from autosteer.system.errors import Problem
from tests.support.agents import answer, codex_and_gemini, prepare_claude
from tests.support.repos import commit, git, write


def skill(name):
    return f"---\nname: {name}\ndescription: mark-{name}\n---\nDo it.\n"


COMMITTED = {
    "CLAUDE.md": "mark-shared\n\n@notes/imported.md\n",
    "GEMINI.md": "mark-shared\n\n@./notes/imported.md\n",
    ".gitignore": "notes/\n*.local.*\nAGENTS*\nMINE.md\n.codex/\n.gemini/\n",
}
LOCAL = {
    "notes/imported.md": "mark-imported\n\n@./deeper.md\n",
    "notes/deeper.md": "mark-deeper\n",
    ".claude/rules/style.md": "mark-rule\n",
    ".claude/skills/claude-skill/SKILL.md": skill("claude-skill"),
    ".claude/agents/helper.md": skill("helper"),
    ".claude/settings.local.json": json.dumps({"language": "mark-language"}),
    "AGENTS.override.md": "mark-override\n",
    ".agents/skills/any-skill/SKILL.md": skill("any-skill"),
    ".codex/config.toml": 'developer_instructions = "mark-config"\n',
    ".gemini/settings.json": json.dumps({"context": {"fileName": ["GEMINI.md", "MINE.md"]}}),
    ".gemini/skills/gemini-skill/SKILL.md": skill("gemini-skill"),
    "MINE.md": "mark-renamed\n",
}
ABOVE = {
    "private/shop.md": "mark-linked\n",
    "CLAUDE.md": "mark-above\n\n@private/team.md\n",
    "private/team.md": "mark-above-imported\n",
    ".claude/rules/team.md": "mark-above-rule\n",
    "AGENTS.md": "mark-above\n",
    "GEMINI.md": "mark-above\n",
}
EXPECTED = {
    "claude": "shared imported deeper linked rule claude-skill helper language memory above",
    "codex": "override config",
    "gemini": "shared imported deeper renamed gemini-skill any-skill",
}


def marks_sent(app, requests, id):
    session = app.wait(id)
    while session["request"]:
        assert session["request"]["kind"] == "trust", app.call("session.read", id=id)
        try:
            session = answer(app, session)
        except Problem as problem:  # A terminal's dialog may still have been drawing.
            assert problem.code == "stale_request"
            session = app.wait(id)
    found = set(re.findall(r"mark-([a-z-]+)", json.dumps(requests)))
    requests.clear()
    return found


@pytest.mark.parametrize("agent", EXPECTED)
def test_the_model_is_told_in_a_task_all_that_it_is_told_in_the_checkout(app, agent):
    (app.folder / "code").mkdir()
    app.repo = app.repo.rename(app.folder / "code/shop")
    commit(app.repo, COMMITTED)
    write(app.repo, LOCAL)
    write(app.repo.parent, ABOVE)
    (app.repo / "CLAUDE.local.md").symlink_to("../private/shop.md")
    memory = f".claude/projects/{re.sub('[^a-zA-Z0-9]', '-', str(app.repo))}/memory/MEMORY.md"
    write(app.user_home, {memory: "mark-memory\n"})
    prepare_claude(app)
    agreed = {"hasTrustDialogAccepted": True, "hasClaudeMdExternalIncludesApproved": True}
    app.set_claude_state(projects={str(app.repo): agreed})
    status = git(app.repo, "status", "--porcelain", "--ignored")

    with codex_and_gemini(app) as peers:
        requests = app.api.requests if agent == "claude" else peers.requests
        at_home = marks_sent(app, requests, app.chat("Hello", agent=agent))
        task = app.task("Hello", agent=agent, branch="feat/x")
        in_task = marks_sent(app, requests, task["id"])

    assert at_home >= set(EXPECTED[agent].split())
    assert in_task == at_home
    worktree = app.call("worktree.find", project_id=task["project_id"], cwd=task["path"])
    assert not git(Path(worktree["path"]), "status", "--porcelain") and not worktree["warning"]
    assert git(app.repo, "status", "--porcelain", "--ignored") == status


def test_claudes_question_about_trusting_a_tasks_repository_can_be_answered(app):
    prepare_claude(app, trusted=False)
    asking = app.wait(app.task("Hello", agent="claude", branch="feat/x")["id"])
    request = asking["request"]
    assert (request["kind"], request["text"]) == ("trust", "The agent asks: trust this repository?")
    assert str(app.repo) in request["detail"]
    assert answer(app, asking)["last_message"] == "echo: Hello"
