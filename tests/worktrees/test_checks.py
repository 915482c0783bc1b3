"""A check's result belongs to one exact tree, and is made in a clean checkout of it."""

import json
import os

import pytest

from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.worktrees.checks.reach import reach_of
from tests.support.repos import commit, git, make_repo, write

FILES = {".gitignore": "node_modules/\nbuilt\n.env\n", "state": "good\n"}


class Checked:
    def __init__(self, bench, command="grep -q good state", files=FILES):
        self.bench, self.runs = bench, bench.folder / "runs"
        self.project, self.repo = bench.add(files)
        self.set("checkCommand", f"echo >> {self.runs}; {command}")
        self.id, self.path = bench.new(self.project, "task")

    def set(self, name, value):
        self.bench.settings.set(f"project.{name}", value, None)

    def run(self, **options):
        return self.bench.worktrees.checks.run(self.id, self.bench.env, **options)

    def shown(self):
        check = self.bench.read(self.id).check
        return check and ("stale" if check.stale else check.passed)

    def count(self):
        return len(self.runs.read_text())


def test_a_result_goes_stale_with_its_tree_and_comes_back_with_it(bench):
    task = Checked(bench)
    write(task.path, {"new": "1"})
    assert task.shown() is None and task.run().passed
    commit(task.path)
    bench.restart()
    assert task.shown() is True and task.run().passed and task.count() == 1

    write(task.path, {"state": "evil\n"})
    assert task.shown() == "stale" and not task.run().passed and task.shown() is False
    write(task.path, {"state": "good\n"})
    assert task.shown() is True and task.count() == 2
    assert task.run(again=True).passed and task.count() == 3
    assert [each.branch for each in bench.worktrees.refresh()] == ["main", "task"]


def test_another_command_or_copied_file_makes_a_result_stale(bench):
    task = Checked(bench, "grep -q one .env")
    task.set("copyFiles", [".env"])
    write(task.path, {".env": "one"})
    assert task.run().passed
    write(task.path, {".env": "two"})
    assert task.shown() == "stale" and not task.run().passed
    task.set("setupCommand", "exit 3")
    assert task.shown() == "stale"
    assert task.run().failure == "The set-up command exited with status 3"


def test_only_packages_outlast_a_check_and_the_worktree_is_left_alone(bench):
    litter = (
        "mkdir -p node_modules; echo >> node_modules/runs; touch built stray; echo evil > state"
    )
    clean = "test ! -e built && test ! -e stray && grep -q good state"
    task = Checked(bench, f"{clean} && {{ {litter}; }} && wc -l < node_modules/runs && nice")
    write(task.path, {"built": "from the agent's own run"})
    outputs = []
    for n, again in enumerate((False, False, True)):
        write(task.path, {"new": str(n)})
        check = task.run(again=again)
        assert check.passed
        outputs.append(bench.worktrees.checks.output(task.id, check.key).split()[-2:])
    assert [runs for runs, _ in outputs] == ["1", "2", "1"] and int(outputs[0][1]) >= 10
    assert git(task.path, "status", "--porcelain") == "?? new"


def test_files_that_change_during_a_check_do_not_get_its_result(bench):
    task = Checked(bench)
    task.set("checkCommand", f"echo evil > '{task.path}/state'")
    assert task.run().stale and task.shown() == "stale"


def test_a_project_without_a_check_says_so(bench):
    task = Checked(bench)
    task.set("checkCommand", None)
    with pytest.raises(Problem, match="no check command"):
        task.run()


def manifest(test="node check.js", **more):
    return json.dumps({"scripts": {"test": test}, **more})


@pytest.mark.parametrize(
    ("command", "edits", "altered"),
    [
        ("sh check.sh", {"check.sh": "true", "tests/test_a.py": "1"}, ["check.sh"]),
        ("sh check.sh", {"check.sh": None}, ["check.sh"]),
        ("sh check.sh", {"Makefile": "test:"}, ["Makefile"]),
        ("npm test", {"package.json": manifest("true")}, ["package.json"]),
        ("npm test", {"package.json": manifest(dependencies={"a": "1"})}, []),
        ("npm test", {"check.js": "0", "Makefile": "test:"}, ["check.js"]),
        ("pytest", {"pyproject.toml": "[tool.pytest]\naddopts = '-k no'"}, ["pyproject.toml"]),
        ("pytest", {"pyproject.toml": "[project]\nname = 'a'"}, []),
    ],
)
def test_a_change_to_the_check_itself_is_pointed_out(bench, command, edits, altered):
    files = {"check.sh": "make test", "check.js": "1", "package.json": manifest()}
    task = Checked(bench, f"exit 0; {command}", FILES | files)
    for name, text in edits.items():
        write(task.path, {name: text}) if text else (task.path / name).unlink()
    assert task.run().altered == altered


@pytest.mark.parametrize(
    ("command", "altered"),
    [
        ("sh outer.sh", ["inner.sh", "lib.sh"]),
        ("make test", ["by-make.sh", "lint.py"]),
        ("make -j2", ["lint.py"]),
        ("just test", ["by-just.sh"]),
        ("npm test", ["lint.py", "web/run.sh"]),
        ("cd web && npm test", ["lint.py", "web/run.sh"]),
        ("pytest", ["setup.cfg"]),
    ],
)
def test_what_the_check_runs_in_turn_is_part_of_it_and_nothing_else(bench, command, altered):
    scripts = {"test": "npm run lint", "lint": "python lint.py", "start": "node app.js"}
    files = {
        "outer.sh": "# See app.js\n. ./lib.sh\nsh inner.sh",
        "Makefile": "RUN := by-make.sh\nlint: app.js\n\tpython lint.py\n"
        "test: lint\n\tsh $(RUN)\nserve:\n\tnode app.js\n",
        "justfile": "serve:\n  node app.js\n\ntest *args:\n  sh by-just.sh\n",
        "package.json": json.dumps({"scripts": scripts}),
        "web/package.json": manifest("sh run.sh"),
    }
    ran = ("inner.sh", "lib.sh", "by-make.sh", "by-just.sh", "lint.py", "web/run.sh")
    edited = (*ran, "app.js", "setup.cfg", "tox.ini")
    task = Checked(bench, f"exit 0; {command}", FILES | files | dict.fromkeys(edited, "1"))
    write(task.path, dict.fromkeys(edited, "2") | {"setup.cfg": "[tool:pytest]\naddopts = --co"})
    assert task.run().altered == altered


def test_a_package_script_is_followed_however_it_is_named(bench):
    names = ("test.unit", "test/web", "unit", "e2e:all", "lint-css", "start")
    scripts = {name: f"node {at}.js" for at, name in enumerate(names)}
    scripts["test"] = (
        "npm run test.unit&&npm run test/web; concurrently npm:unit 'npm:e2e:*'; run-p 'lint-*' *"
    )
    files = [f"{at}.js" for at in range(len(names))]
    manifests = {"package.json": json.dumps({"scripts": scripts})}
    task = Checked(bench, "exit 0; npm test", FILES | manifests | dict.fromkeys(files, "1"))
    write(task.path, dict.fromkeys(files, "2"))
    assert task.run().altered == files[:-1]


def test_running_a_variable_makes_no_source_file_part_of_the_check(bench):
    script = '. "$ENV_FILE"\ngit diff --check main\nfor t in lint; do python "tools/$t.py"; done'
    files = ("src/main.py", "tools/lint.py")
    task = Checked(bench, "exit 0; sh ci.sh", FILES | {"ci.sh": script} | dict.fromkeys(files, "1"))
    write(task.path, dict.fromkeys(files, "2"))
    assert task.run().altered == ["tools/lint.py"]


def test_a_long_script_does_not_run_git_for_each_of_its_paths(tmp_path, monkeypatch):
    script = "".join(f'cp "$FROM/{at}.txt" "$TO"\n' for at in range(100)) + 'sh "$TOP"/ci/un?t.sh'
    repo = make_repo(tmp_path / "shop", {"ci.sh": script, "ci/unit.sh": "true"})
    calls, paths = [], Git.paths
    monkeypatch.setattr(Git, "paths", lambda *a, **k: calls.append(a) or paths(*a, **k))
    reach = reach_of(Git(repo, dict(os.environ)), repo, ["sh ci.sh"], [])
    assert {each.name for each in reach.scripts} == {"ci.sh", "ci/unit.sh"}
    assert len(calls) < 20
