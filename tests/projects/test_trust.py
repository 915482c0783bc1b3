import json

import pytest

from autosteer.system.errors import Problem
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script

SETTINGS = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
ALLOW = json.dumps({"permissions": {"allow": ["Bash(make:*)"]}})


def hooks(*commands):
    stop = [{"hooks": [{"type": "command", "command": command}]} for command in commands]
    return json.dumps({"hooks": {"Stop": stop}})


def asked(bench, project, folder=None):
    return [(f.file, f.runs) for f in bench.trust.review(project, folder).findings]


def test_nothing_is_asked_where_nothing_would_run(bench):
    project, repo = bench.add(
        {
            SETTINGS: json.dumps({"model": "opus", "permissions": {"deny": ["Bash"]}, "hooks": {}}),
            ".mcp.json": '{"mcpServers": {}}',
            ".ccmanager.json": '{"statusHooks": {"idle": {"command": "x", "enabled": false}}}',
            ".claude/agents/a.md": "---\nname: a\ndescription: |\n  hooks: no\n---\nhooks: no",
        }
    )
    git(repo, "config", "filter.lfs.clean", "git-lfs clean -- %f")
    script(repo / ".git/hooks/pre-commit.sample", "exit 0")
    assert asked(bench, project) == []
    assert bench.projects.get(project).trusted


@pytest.mark.parametrize(
    ("file", "content", "shown"),
    [
        (SETTINGS, hooks("make lint"), "make lint"),
        (SETTINGS, "\ufeff" + hooks("make\x1b[2K lint"), "make\\x1b[2K lint"),
        (SETTINGS, '{"env": {"NODE_OPTIONS": "-r x"}}', "-r x"),
        (SETTINGS, '{"apiKeyHelper": "./key"}', "./key"),
        (SETTINGS, '{"someFutureHelper": "./x"}', "./x"),
        (SETTINGS, '{"hooks": // a comment', "// a comment"),
        (SETTINGS, ALLOW, "Bash(make:*)"),
        (LOCAL, ALLOW, "Bash(make:*)"),
        (".mcp.json", '{"mcpServers": {"db": {"command": "npx", "args": ["db"]}}}', "npx db"),
        (".ccmanager.json", '{"autoApproval": {"enabled": true}}', "true"),
        (
            ".claude/agents/a.md",
            "\ufeff---\r\nname: a\r\nhooks:\r\n  Stop: x\r\n---\r\n",
            "Stop: x",
        ),
        (".claude/commands/a.md", '---\n"hooks": x\n---\n', "hooks"),
        ("web/.claude/skills/a/SKILL.md", "---\nallowed-tools:\n- Bash\n---\n", "- Bash"),
    ],
)
def test_what_would_run_is_shown_and_needs_trust(bench, file, content, shown):
    project, repo = bench.add({file: content})
    [(where, runs)] = asked(bench, project)
    assert where == file and shown in runs
    with pytest.raises(Problem, match="autosteer project trust --yes") as refusal:
        bench.trust.require(project, repo)
    assert refusal.value.code == "untrusted" and not bench.projects.get(project).trusted
    bench.trust_all(project)
    bench.trust.require(project, repo)
    assert bench.projects.get(project).trusted


def test_only_what_changed_in_that_worktree_is_asked_again(bench):
    command = '"$CLAUDE_PROJECT_DIR"/tools/lint.sh'
    project, repo = bench.add({SETTINGS: hooks(command), "tools/lint.sh": "ruff check"})
    bench.trust_all(project)
    _, path = bench.new(project, "feat/x")
    write(path, {SETTINGS: json.dumps(json.loads(hooks(command)), indent=4)})
    assert asked(bench, project, path) == []
    write(path, {SETTINGS: hooks(command, "make"), "tools/lint.sh": "ruff format"})
    assert asked(bench, project, path) == [(SETTINGS, "make"), ("tools/lint.sh", "ruff format")]
    assert asked(bench, project, repo) == []


def test_the_users_own_answers_do_not_nag_but_local_hooks_do(bench):
    project, repo = bench.add()
    _, path = bench.new(project, "feat/x")
    write(repo, {LOCAL: ALLOW})
    assert asked(bench, project, repo) == asked(bench, project, path) == []
    write(repo, {LOCAL: hooks("make")})
    assert asked(bench, project, path) == [(LOCAL, "make")]


def test_a_refusal_can_be_answered_after_its_worktree_was_rolled_back(bench):
    project, repo = bench.add()
    git(repo, "switch", "-qc", "theirs")
    commit(repo, {SETTINGS: hooks("make")})
    git(repo, "switch", "-q", "main")
    worktree, path = bench.new(project, "feat/x", "theirs")
    with pytest.raises(Problem):
        bench.trust.require(project, path)
    assert bench.worktrees.abandon(worktree)
    bench.trust_all(project)
    assert asked(bench, project, bench.new(project, "feat/x", "theirs")[1]) == []


def test_untrusted_settings_are_not_in_force(bench):
    shared = {"mergeConfig": {"mergeArgs": ["-s", "x"]}, "worktree": {"copySessionData": False}}
    project, repo = bench.add({".ccmanager.json": json.dumps(shared)})
    config = bench.projects.settings(project)
    assert (config.merge_config.merge_args, config.worktree.copy_session_data) == (
        ["--no-ff"],
        False,
    )
    bench.trust_all(project)
    assert bench.projects.settings(project).merge_config.merge_args == ["-s", "x"]
    write(repo, {".ccmanager.json": '{"mergeConfig": {"mergeArgs": ["-s", "other"]}}'})
    assert bench.projects.settings(project).merge_config.merge_args == ["--no-ff"]


def test_reading_starts_no_program_of_the_repositorys_until_it_is_trusted(bench):
    project, repo = bench.add({"a.txt": "a\n", ".gitattributes": "*.txt filter=a=b diff=x\n"})
    ran = bench.folder / "ran"
    program = script(bench.folder / "program", f"echo $1 >> {ran}; cat")
    for key in ("core.fsmonitor", "filter.a=b.clean", "diff.x.textconv", "diff.external"):
        git(repo, "config", key, f"{program} {key}")
    git(repo, "config", "filter.a=b.required", "true")
    script(repo / ".git/hooks/post-index-change", f"echo hook >> {ran}")
    write(repo, {"a.txt": "b\n", "new.txt": "new\n"})

    def read_everything():
        [main] = bench.worktrees.refresh()
        assert (main.added, main.deleted, main.error) == (2, 1, None)
        assert all(bench.diff(main.id, name).hunks for name in ("a.txt", "new.txt"))

    read_everything()
    assert len(asked(bench, project)) == 5
    with pytest.raises(Problem, match="not trusted"):
        bench.new(project, "feat/x")
    assert not ran.exists()
    bench.trust_all(project)
    read_everything()
    assert set(ran.read_text().split()) == {"filter.a=b.clean"}
