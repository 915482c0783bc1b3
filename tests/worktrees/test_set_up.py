import json

import pytest

from autosteer.git.runner import Git
from autosteer.projects.proposal import propose
from autosteer.system.errors import Problem
from autosteer.worktrees.trash.losses import sort_ignored
from tests.support.repos import commit, git, make_repo, write
from tests.support.trees import contents


def hook(command):
    return {"command": command, "enabled": True}


def set_up(bench, worktree):
    started = bench.worktrees.set_ups.start(worktree, bench.env)
    if started.job_id:
        bench.jobs.wait(started.job_id)
    return bench.worktrees.get(worktree).set_up


def test_pre_creation_gets_its_values_as_text_and_can_refuse(bench):
    project, repo = bench.add()
    names = " ".join(f'"$CCMANAGER_{n}"' for n in ("WORKTREE_BRANCH", "GIT_ROOT", "BASE_BRANCH"))
    command = f'printf "%s\\n" {names} "$PWD" > ../seen; test ! -e "$CCMANAGER_WORKTREE_PATH"'
    bench.settings.set("worktreeHooks.pre_creation", hook(command))
    bench.new(project, "x;$(id)")
    assert (bench.folder / "seen").read_text().split("\n") == [
        "x;$(id)",
        str(repo),
        "main",
        str(repo),
        "",
    ]
    bench.settings.set("project.commandTimeout", 0.2)
    bench.settings.set("worktreeHooks.pre_creation", hook("echo waiting; sleep 99"))
    with pytest.raises(Problem, match=r"did not finish in 0.2 seconds:\nwaiting"):
        bench.new(project, "other")
    assert "other" not in git(repo, "branch") and len(bench.worktrees.refresh()) == 2


def test_a_repositorys_set_up_waits_for_trust_and_again_when_its_script_changes(bench):
    shared = {"worktreeHooks": {"post_creation": hook("sh setup.sh")}}
    project, _ = bench.add({".ccmanager.json": json.dumps(shared), "setup.sh": "touch one"})
    worktree, path = bench.new(project, "feat/x")
    assert set_up(bench, worktree).error.code == "untrusted" and not (path / "one").exists()
    bench.trust_all(project)
    assert set_up(bench, worktree) is None and (path / "one").exists()
    write(path, {"setup.sh": "touch two"})
    assert set_up(bench, worktree).error.code == "untrusted" and not (path / "two").exists()


def test_only_ignored_files_that_are_named_are_copied(bench):
    include = "\ufeff# Secrets\r\n.env\r\n*.pem\r\nloose\r\n"
    ignore = ".env\ncerts/\nnode_modules\n*.log\nlocal.json\n"
    tracked = {".worktreeinclude": include, ".gitignore": ignore, ".claude/a.md": "committed"}
    project, repo = bench.add(tracked)
    bench.settings.set("project.copyFiles", ["/run.log"])
    wanted = {".env": "1", "api/.env": "2", "certs/-a b.pem": "3", "run.log": "4"}
    wanted |= {".claude/local.json": "5"}
    others = ["loose", "node_modules/x/.env", "certs/key", "api/run.log", ".claude/a.md"]
    write(repo, wanted | dict.fromkeys([*others, ".claude/worktrees/x/a"], "stays"))
    (repo / ".env").chmod(0o600)
    copied = contents(bench.new(project, "feat/x")[1])
    assert copied.keys() == {*wanted, *tracked} and copied[".claude/a.md"][1] == b"committed"
    assert all(copied[name] == contents(repo)[name] for name in wanted)

    git(repo, "switch", "-qc", "old")
    write(repo, {".gitignore": ignore.replace(".env\n", "")})
    git(repo, "commit", "-qm", "Before there was a .env", ".gitignore")
    git(repo, "switch", "-q", "main")
    worktree, path = bench.new(project, "feat/y", "old")
    assert not (path / ".env").exists() and "Did not copy .env" in bench.read(worktree).warning


@pytest.mark.parametrize(
    ("pattern", "place"),
    [
        ("", "feature-login"),
        (".git/tasks/{branch-name}", "shop/.git/tasks/feature-login"),
        ("~/work/{project}/{branch}", "work/shop/feature-login"),
    ],
)
def test_ccmanagers_directory_patterns(bench, monkeypatch, pattern, place):
    monkeypatch.setenv("HOME", str(bench.folder))
    project, _ = bench.add()
    bench.settings.set("worktree", {"autoDirectory": True, "autoDirectoryPattern": pattern})
    worktree, path = bench.new(project, "Feature/Login")
    assert path == bench.folder / place
    commit(path, {"a": "1"})
    bench.worktrees.trash.put(worktree, [], None)
    bench.worktrees.trash.restore(worktree, bench.env)
    assert [change.path for change in bench.changes(worktree)] == ["a"]


def test_a_proposal_comes_from_the_files(tmp_path):
    scripts = json.dumps({"scripts": {"dev": "vite", "test": "vitest"}})
    files = {"package.json": f"\ufeff{scripts}\r\n", "pnpm-lock.yaml": "", ".gitignore": ".env*"}
    repo = make_repo(tmp_path, files | {"uv.lock": "", "pyproject.toml": "[tool.pytest]"})
    write(repo, {".env.local": "1"})
    git = Git(repo, {"PATH": "/usr/bin:/bin"})
    assert propose(git).model_dump() == {
        "copy_files": ["/.env.local"],
        "setup_command": "pnpm install --frozen-lockfile && uv sync",
        "run_commands": [{"name": "Server", "command": 'pnpm run dev --port "$AUTOSTEER_PORT"'}],
        "check_command": "CI=1 pnpm run test && uv run pytest",
        "check_after_turn": False,
    }
    write(repo, {"package.json": "[1,", "Makefile": "check: lint\n"})
    assert (propose(git).setup_command, propose(git).check_command) == (
        "uv sync",
        "uv run make check",
    )


def test_a_merge_does_not_skip_a_check_that_cannot_be_read(bench):
    project, repo = bench.add({".ccmanager.json": '{"project": {"checkCommand": "false",}}'})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a.txt": "a"})
    with pytest.raises(Problem, match="line 1 is not valid JSON"):
        bench.worktrees.merger.merge(worktree, "merge", bench.env)
    assert not (repo / "a.txt").exists()


def test_a_copied_link_leads_to_its_file(bench):
    files = {".gitignore": "*.env\nshared/\n", ".worktreeinclude": "/*.env\n"}
    project, repo = bench.add(files)
    write(repo, {"../outside": "1", "shared/inside": "2", "z.env": "3"})
    links = {"a.env": "../outside", "b.env": "shared/inside", "c.env": "z.env"}
    for name, destination in links.items():
        (repo / name).symlink_to(destination)
    path = bench.new(project, "feat/x")[1]
    assert [(path / name).read_text() for name in links] == ["1", "2", "3"]
    assert (path / "c.env").resolve() == path / "z.env"
    assert not sort_ignored(Git(path, bench.env), repo)[0]


def test_no_commit_picks_up_an_agents_copied_files_but_new_ones_beside_them_count(bench):
    project, repo = bench.add({".gitignore": "CLAUDE.local.md\nnode_modules\n"})
    copied = [".claude/commands/a [b]*.md", "api/.gemini/settings.json", "api/CLAUDE.local.md"]
    left = ["AGENTS.md", "node_modules/x/CLAUDE.local.md"]
    write(repo, dict.fromkeys(copied + left, "mine"))
    worktree, path = bench.new(project, "feat/x")
    assert [name for name in copied + left if (path / name).exists()] == copied
    assert bench.read(worktree).warning == "Did not copy AGENTS.md: git does not ignore it here."
    assert not sort_ignored(Git(path, bench.env), repo)[0]
    commit(path, {".claude/commands/a b.md": "new"})
    assert git(path, "diff", "--name-only", "main") == ".claude/commands/a b.md"


def test_instructions_above_the_repository_follow_the_originals(bench):
    project, _ = bench.add(name="work/team/shop")
    above = {"work/CLAUDE.md": "1", "work/team/CLAUDE.md": "2", "work/team/CLAUDE.local.md": "3"}
    write(bench.folder, above | {"work/.claude/rules/a.md": "4"})
    write(bench.home.workspaces, {"shop/CLAUDE.local.md": "own"})

    def seen_from(branch):
        folder = bench.new(project, branch)[1].parent
        files = [*folder.glob("*.md"), *folder.glob(".claude/**/*.md")]
        return sorted(file.read_text() for file in files)

    assert seen_from("a") == ["1", "2", "3", "4", "own"]
    for name in ("work/CLAUDE.md", "work/team/CLAUDE.md", "work/.claude/rules/a.md"):
        (bench.folder / name).unlink()
    assert seen_from("b") == ["3", "own"]

    bench.settings.set(
        "worktree", {"autoDirectory": True, "autoDirectoryPattern": "../../{branch}"}
    )
    warning = bench.read(bench.new(project, "c")[0]).warning
    assert f"does not read {bench.folder}/work/team/CLAUDE.local.md" in warning


def test_a_task_names_the_instructions_that_cannot_be_carried_over(bench):
    project, repo = bench.add({"CLAUDE.md": "@../team.md @../absent.md"}, name="work/shop")
    lost = ["work/team.md", "work/.mcp.json", ".gemini/tmp/shop/memory/MEMORY.md"]
    known = json.dumps({"projects": {str(repo): "shop"}})
    write(bench.folder, dict.fromkeys(lost, "{}") | {".gemini/projects.json": known})
    warning = bench.read(bench.new(project, "feat/x")[0]).warning
    assert all(str(bench.folder / name) in warning for name in lost) and "absent" not in warning


def test_names_that_a_packages_own_settings_choose_are_copied(bench):
    codex = {"api/.codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]'}
    project, repo = bench.add({".gitignore": "TEAM.md\nMINE.md\n.gemini/\n", **codex})
    gemini = {"web/.gemini/settings.json": '{"context": {"fileName": "MINE.md"}}'}
    write(repo, {"api/TEAM.md": "1", "web/MINE.md": "2", **gemini})
    _, path = bench.new(project, "feat/x")
    assert (path / "api/TEAM.md").exists() and (path / "web/MINE.md").exists()


@pytest.mark.parametrize("command", ['ln -s "$CCMANAGER_GIT_ROOT/node_modules" node_modules', ""])
def test_an_import_from_a_package_is_copied_only_if_no_set_up_installs_it(bench, command):
    files = {"CLAUDE.md": "@node_modules/kit/AGENTS.md\n", ".gitignore": "node_modules\n"}
    project, repo = bench.add(files)
    write(repo, {"node_modules/kit/AGENTS.md": "", "node_modules/kit/index.js": ""})
    bench.settings.set("project.setupCommand", command, repo)
    worktree, path = bench.new(project, "x")
    assert not (command and set_up(bench, worktree))
    assert (path / "node_modules/kit/AGENTS.md").exists()
    assert (path / "node_modules/kit/index.js").exists() == bool(command)


@pytest.mark.parametrize(
    ("declared", "arguments"),
    [
        ("[tool.pytest]", "-e . pytest"),
        ('[project.optional-dependencies]\nall = ["a", "pytest"]\nt = ["pytest"]', "-e '.[t]'"),
        ('[dependency-groups]\ndev = ["pytest>8", {include-group = "a"}]', "-e . 'pytest>8'"),
    ],
)
def test_a_python_package_with_no_lock_file_is_tested_in_its_own_environment(
    tmp_path, declared, arguments
):
    repo = make_repo(tmp_path, {"pyproject.toml": f"[build-system]\n{declared}"})
    found = propose(Git(repo, {"PATH": "/usr/bin:/bin"}))
    assert found.setup_command.endswith(f" && .venv/bin/pip install {arguments}")
    assert found.check_command == ".venv/bin/pytest"
