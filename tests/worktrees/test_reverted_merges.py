"""A task whose work the parent has taken out again never reads as merged."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, write

BODY = "".join(f"def f{n}():\n    return {n}\n" for n in range(10))


@pytest.fixture
def started(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"feature": "1\n"})
    commit(repo, {"theirs": "1\n"})
    return project, repo, task, path


def catch_up(bench, task, path, how):
    if how.startswith("git"):
        git(path, *how.split()[1:], "main")
    elif how != "never":
        bench.worktrees.merger.update(task, how == "rebase", bench.env)


def revert(repo, how):
    git(repo, "revert", "--no-commit", "-m", "1", "HEAD")
    git(repo, "commit", *(["-m", "Back out the feature"] if how == "reworded" else ["--no-edit"]))
    assert "feature" not in files_of(repo)


@pytest.mark.parametrize("how", ["update", "rebase", "git rebase"])
@pytest.mark.parametrize("method", ["merge", "squash"])
@pytest.mark.in_ci("merge-update", "squash-rebase", "merge-git rebase")
def test_however_it_caught_up(bench, started, method, how):
    _, repo, task, path = started
    if method == "merge":
        catch_up(bench, task, path, how)
    merge(bench, task, method)
    if method == "squash":
        catch_up(bench, task, path, how)
    assert bench.read(task).merged
    revert(repo, "reworded")
    assert not bench.read(task).merged
    with pytest.raises(Problem, match="taken out"):
        merge(bench, task, "merge")


@pytest.mark.parametrize("message", ["usual", "reworded"])
@pytest.mark.parametrize("method", ["merge", "rebase"])
@pytest.mark.in_ci("merge-usual", "rebase-reworded")
def test_even_once_it_has_taken_in_the_revert(bench, started, method, message):
    _, repo, task, path = started
    merge(bench, task, method)
    revert(repo, message)
    catch_up(bench, task, path, "update")
    assert not bench.read(task).merged
    git(repo, "revert", "--no-edit", "HEAD")
    assert bench.read(task).merged


def test_its_child_goes_back_to_it(bench, started):
    project, repo, task, path = started
    catch_up(bench, task, path, "update")
    child, there = bench.new(project, "child", "task")
    commit(there, {"child": "1\n"})
    merge(bench, task, "merge")
    assert bench.read(child).parent == "main"
    revert(repo, "reworded")
    assert bench.read(child).parent == "task"


@pytest.mark.parametrize("who", ["task", "child"])
def test_what_a_task_takes_out_itself_is_no_revert(bench, started, who):
    project, repo, task, path = started
    other, there = bench.new(project, "child", "task") if who == "child" else (task, path)
    merge(bench, task, "merge")
    (there / "feature").unlink()
    commit(there, {"better": "another way\n"})
    merge(bench, other, "merge")
    assert (bench.read(other).parent, bench.read(other).merged) == ("main", True)
    assert files_of(repo) == ["README.md", "better", "theirs"]


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_however_many_commits_it_had_and_whatever_main_does_next(bench, method):
    project, repo = bench.add({"config": "timeout = 5\n"})
    task, path = bench.new(project, "task")
    before = git(repo, "rev-parse", "HEAD")
    for count in range(1, 8):
        commit(path, {"feature": "line\n" * count, "config": "timeout = 60\n"})
    merge(bench, task, method)
    git(repo, "restore", "--source", before, "--staged", "--worktree", ".")
    commit(repo, message="Back out the feature")
    commit(repo, {"config": "timeout = 7\n"})
    assert not bench.read(task).merged


@pytest.mark.parametrize("how", ["merge", "squash", "by hand"])
def test_until_the_work_is_back_by_any_way(bench, started, how):
    _, repo, task, path = started
    git(repo, "remote", "add", "origin", repo)
    merge(bench, task, "merge")
    revert(repo, "usual")
    git(repo, "fetch", "-q")  # The remote's copy stays at the revert.
    git(repo, "branch", "-qu", "origin/main")
    if how == "by hand":
        commit(repo, {"feature": "1\n"})
    else:
        catch_up(bench, task, path, "update")
        commit(path, {"feature": "mended\n"})
        merge(bench, task, how)
    assert bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_to_take_out_a_part_or_someone_elses_work_is_no_revert(bench, method):
    project, repo = bench.add()
    (task, path), (other, there) = bench.new(project, "task"), bench.new(project, "other")
    commit(there, {"other": "1\n"})
    theirs = commit(repo, {"theirs": "1\n"})
    for each in (task, other):
        bench.worktrees.merger.update(each, False, bench.env)
    commit(path, {"PLAN.md": "plan\n"})
    commit(path, {"feature": "1\n"})
    merge(bench, task, method)
    merge(bench, other, "merge")
    git(repo, "revert", "--no-edit", theirs)
    git(repo, "rm", "-q", "PLAN.md")
    commit(repo)
    assert bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "rebase", "squash"])
def test_when_the_revert_had_a_conflict(bench, method):
    project, repo = bench.add({"CHANGELOG": "- old\n"})
    task, path = bench.new(project, "task")
    commit(path, {"feature": "one\ntwo\n", "CHANGELOG": "- old\n- feature\n"})
    result = merge(bench, task, method).result
    commit(repo, {"CHANGELOG": "- old\n- feature\n- other\n"})
    with pytest.raises(AssertionError):
        git(repo, "revert", "--no-edit", "-m", "1", result)
    write(repo, {"CHANGELOG": "- old\n- other\n"})
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "--no-edit")
    assert files_of(repo) == ["CHANGELOG"]
    assert not bench.read(task).merged


@pytest.mark.parametrize("pulled", [False, True])
def test_when_it_was_pushed_and_reverted_on_the_remote(bench, tmp_path, pulled):
    project, repo = bench.add()
    other = tmp_path / "colleague"
    git(tmp_path, "clone", "-q", "--bare", repo, "origin.git")
    git(repo, "remote", "add", "origin", tmp_path / "origin.git")
    git(repo, "push", "-qu", "origin", "main")
    task, path = bench.new(project, "task")
    commit(path, {"feature": "1\n"})
    git(path, "push", "-q", "origin", "HEAD:main")
    assert bench.read(task).merged
    git(tmp_path, "clone", "-q", "origin.git", other)
    git(other, "revert", "--no-edit", "HEAD")
    git(other, "push", "-q")
    git(repo, "pull" if pulled else "fetch", "-q")
    assert not bench.read(task).merged


def test_work_that_came_back_and_was_then_changed_is_merged(bench):
    project, repo = bench.add({"config": "timeout = 5\n"})
    task, path = bench.new(project, "task")
    commit(path, {"config": "timeout = 60\n"})
    merge(bench, task, "merge")
    git(repo, "revert", "--no-edit", "-m", "1", "HEAD")
    git(repo, "revert", "--no-edit", "HEAD")
    assert bench.read(task).merged
    commit(repo, {"config": "timeout = 90\n"})
    assert bench.read(task).merged


def test_work_that_was_moved_to_another_file_is_merged(bench):
    base, added = "".join(f"line {n}\n" for n in range(20)), "def limit():\n    return 5\n"
    project, repo = bench.add({"utils.py": base})
    task, path = bench.new(project, "task")
    commit(path, {"limit.py": added})
    merge(bench, task, "merge")
    git(repo, "rm", "-q", "limit.py")
    commit(repo, {"utils.py": base + added})
    assert bench.read(task).merged


def test_to_revert_what_it_got_from_the_remote_is_no_revert_of_its_own(bench, tmp_path):
    project, repo = bench.add()
    other = tmp_path / "colleague"
    git(tmp_path, "clone", "-q", repo, other)
    git(repo, "remote", "add", "origin", other)
    git(repo, "fetch", "-q")
    git(repo, "branch", "-qu", "origin/main")
    task, path = bench.new(project, "task")
    theirs = commit(other, {"theirs": "1\n"})
    bench.worktrees.merger.update(task, False, bench.env)
    commit(path, {"feature": "1\n"})
    commit(repo, {"local": "1\n"})
    merge(bench, task, "merge")
    git(repo, "revert", "--no-edit", theirs)
    assert "feature" in files_of(repo)
    assert bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_file_that_was_renamed_and_edited_is_merged(bench, method):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"limit.py": "import util\n" + BODY})
    commit(repo, {"theirs": "1\n"})  # Or the squash could be the very same commit.
    merge(bench, task, method)
    git(repo, "rm", "-q", "limit.py")
    commit(repo, {"pkg/limit.py": "from pkg import util\n" + BODY})
    assert bench.read(task).merged


def test_code_that_was_moved_into_a_class_is_merged(bench):
    project, repo = bench.add({"utils.py": "class A:\n    pass\n"})
    task, path = bench.new(project, "task")
    commit(path, {"limit.py": BODY})
    merge(bench, task, "merge")
    git(repo, "rm", "-q", "limit.py")
    commit(repo, {"utils.py": "class A:\n" + "".join(f"    {s}\n" for s in BODY.splitlines())})
    assert bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_when_it_was_mended_and_then_reverted(bench, method):
    project, repo = bench.add({"CHANGELOG": "- old\n"})
    task, path = bench.new(project, "task")
    commit(path, {"feature": BODY, "CHANGELOG": "- old\n- feature\n"})
    commit(repo, {"theirs": "1\n"})  # Or the squash could be the very same commit.
    merge(bench, task, method)
    commit(repo, {"CHANGELOG": "- old\n- feature\n- other\n"})
    commit(repo, {"feature": BODY.replace("return 3", "return 33")})
    git(repo, "rm", "-q", "feature")
    commit(repo, {"CHANGELOG": "- old\n- other\n"}, "Revert the feature")
    assert not bench.read(task).merged


def test_when_it_was_renamed_and_then_taken_out(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"limit.py": BODY})
    merge(bench, task, "merge")
    git(repo, "mv", "limit.py", "limits.py")
    commit(repo)
    git(repo, "rm", "-q", "limits.py")
    commit(repo)
    assert not bench.read(task).merged


def test_when_it_was_pushed_on_top_of_other_work(bench, tmp_path):
    project, repo = bench.add()
    git(tmp_path, "clone", "-q", "--bare", repo, "origin.git")
    git(repo, "remote", "add", "origin", tmp_path / "origin.git")
    git(repo, "push", "-qu", "origin", "main")
    other = tmp_path / "colleague"
    git(tmp_path, "clone", "-q", "origin.git", other)
    task, path = bench.new(project, "task")
    commit(other, {"theirs": BODY})
    git(other, "push", "-q")
    bench.worktrees.merger.update(task, False, bench.env)
    commit(path, {"feature": "1\n"})
    git(path, "push", "-q", "origin", "HEAD:main")
    git(repo, "pull", "-q")
    git(repo, "revert", "--no-edit", "HEAD")
    git(repo, "push", "-q")
    assert not bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_revert_counts_though_the_same_line_is_written_elsewhere(bench, method):
    orders, users = "def orders():\n    pass\n", "def users():\n    pass\n"
    project, repo = bench.add({"orders.py": orders, "users.py": users})
    task, path = bench.new(project, "task")
    commit(path, {"orders.py": "@login_required\n" + orders})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task, method)
    git(repo, "revert", "--no-edit", "-m", "1", "HEAD")
    assert not bench.read(task).merged
    commit(repo, {"users.py": "@login_required\n" + users})
    assert not bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_revert_counts_though_a_sibling_has_the_same_boilerplate(bench, method):
    flow = (
        "name: {0}\non: [push, pull_request]\njobs:\n  build:\n    runs-on: ubuntu-latest\n"
        "    steps:\n      - uses: actions/checkout@v4\n      - uses: actions/setup-node@v4\n"
        "      - run: npm ci\n      - run: npm run {0}\n"
    )
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"lint.yml": flow.format("lint")})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task, method)
    merged = git(repo, "rev-parse", "HEAD")
    commit(repo, {"test.yml": flow.format("test")})
    git(repo, "revert", "--no-edit", "-m", "1", merged)
    assert "lint.yml" not in files_of(repo)
    assert not bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_formatted_and_later_renamed_is_merged(bench, method):
    call = "    return compute(first_argument, second_argument, third_argument, option={})\n"
    rest = "".join(
        f"def f{n}():\n    value = load({n})\n    return value + {n}\n" for n in range(30)
    )
    long = "".join(f"def g{n}():\n" + call.format(n) for n in range(12))
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"limit.py": rest + long})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task, method)
    commit(repo, {"limit.py": rest + long.replace("compute(", "compute(\n        ")}, "Format")
    assert bench.read(task).merged
    git(repo, "mv", "limit.py", "limits.py")
    commit(repo)
    assert bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_new_version_that_takes_the_old_ones_place_is_merged(bench, method):
    project, repo = bench.add({"parser.py": BODY})
    task, path = bench.new(project, "task")
    commit(path, {"parser_v2.py": BODY + "def faster():\n    return cached()\n"})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task, method)
    git(repo, "mv", "-f", "parser_v2.py", "parser.py")
    commit(repo)
    assert bench.read(task).merged


def code(name, count):
    return "".join(f"def {name}{n}():\n    return load('{name}', {n})\n" for n in range(count))


def merged_task(bench, base, work, method="merge"):
    project, repo = bench.add(base)
    task, path = bench.new(project, "task")
    commit(path, work)
    commit(repo, {"theirs": "1\n"})
    result = merge(bench, task, method).result
    assert bench.read(task).merged
    return repo, task, result


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_renamed_then_git_revert_is_not_merged(bench, method):
    old = code("old", 10)
    repo, task, result = merged_task(bench, {"a.py": old}, {"a.py": old + code("new", 3)}, method)
    git(repo, "mv", "a.py", "b.py")
    commit(repo)
    git(repo, "revert", "--no-edit", "-m", "1", result)
    assert (repo / "b.py").read_text() == old
    assert not bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_renamed_then_other_code_deleted_is_merged(bench, method):
    old, new = code("old", 10), code("new", 2)
    repo, task, _ = merged_task(bench, {"a.py": old}, {"a.py": old + new}, method)
    git(repo, "mv", "a.py", "b.py")
    commit(repo)
    commit(repo, {"b.py": code("old", 2) + new})
    assert bench.read(task).merged


@pytest.mark.parametrize("later", ["helper moved", "file renamed"])
def test_git_revert_then_unrelated_move_is_not_merged(bench, later):
    helper, old = code("helper", 1), code("old", 10)
    work = {"a.py": helper + old + code("call", 1), "feature.py": code("new", 10)}
    repo, task, result = merged_task(bench, {"a.py": helper + old}, work)
    git(repo, "revert", "--no-edit", "-m", "1", result)
    assert not bench.read(task).merged
    if later == "helper moved":
        commit(repo, {"a.py": old, "helpers.py": helper})
    else:
        git(repo, "mv", "a.py", "b.py")
        commit(repo)
    assert "feature.py" not in files_of(repo)
    assert not bench.read(task).merged


def test_renamed_then_reverted_is_not_merged_though_another_file_had_the_line(bench):
    guard, old = "@требует_входа\n", code("old", 10)
    repo, task, result = merged_task(bench, {"a.py": old, "users.py": guard}, {"a.py": guard + old})
    git(repo, "mv", "a.py", "b.py")
    commit(repo)
    git(repo, "revert", "--no-edit", "-m", "1", result)
    assert not bench.read(task).merged
