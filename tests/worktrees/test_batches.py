"""Several worktrees go into their target in one move."""

import random
from itertools import combinations

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.merging import moves
from autosteer.worktrees.merging.batches import Member
from autosteer.worktrees.merging.ordering import in_order
from autosteer.worktrees.merging.steps import Plan
from autosteer.worktrees.merging.verdicts import Verdicts
from tests.support.merging import changed_paths, files_of, merge
from tests.support.repos import commit, git, write

METHODS = ["merge", "squash", "rebase"]


class Shop:
    def __init__(self, bench):
        self.bench, self.log = bench, bench.folder / "log"
        self.project, self.repo = bench.add({"base": "1"})
        self.ids, self.paths, self.bases = {}, {}, {}
        self.log.touch()
        bench.settings.set("project.setupCommand", f"echo set-up >> {self.log}")
        bench.settings.set("project.checkCommand", f"echo check >> {self.log}; ! ls | grep ^bad")

    def task(self, name, files=None, on=None, deleting=()):
        self.ids[name], self.paths[name] = self.bench.new(self.project, name, on)
        self.bases[name] = on
        for gone in deleting:
            (self.paths[name] / gone).unlink()
        commit(self.paths[name], files or {name: "1"}, name)

    def merge(self, method="merge"):
        """Return, for each task, its count of commits or the code of its fault."""
        members = [
            Member(id, self.bases[name] or "main", base_id=self.ids.get(self.bases[name]))
            for name, id in self.ids.items()
        ]
        plan = Plan("main", method, self.bench.env)
        done = self.bench.worktrees.merger.merge_all(members, plan, None)
        return {
            n: getattr(done[id], "code", None) or done[id].commits for n, id in self.ids.items()
        }

    def runs(self, what="check"):
        return self.log.read_text().split().count(what)

    def merged(self):
        return [each.branch for each in self.bench.worktrees.refresh() if each.merged]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.in_ci("squash")
def test_a_stack_and_its_neighbour_cost_one_check_one_move_and_one_undo(bench, method):
    shop = Shop(bench)
    shop.task("low", {"low": "1", "scaffold": "1"})
    shop.task("other")
    shop.task("mid", {"low": "2"}, on="low")
    shop.task("top", on="mid", deleting=["scaffold"])
    commit(shop.repo, {"theirs": "1"})
    before, moved = (
        git(shop.repo, "branch", "-v"),
        len(git(shop.repo, "reflog", "main").split("\n")),
    )

    assert shop.merge(method) == dict.fromkeys(shop.ids, 1)
    assert files_of(shop.repo) == ["base", "low", "other", "theirs", "top"]
    assert (shop.repo / "low").read_text() == "2" and shop.merged() == [*shop.ids]
    assert (shop.runs("set-up"), shop.runs()) == (1, 1)
    assert len(git(shop.repo, "reflog", "main").split("\n")) == moved + 1

    bench.restart()
    bench.worktrees.merger.undo(shop.ids["other"], bench.env)
    assert git(shop.repo, "branch", "-v") == before and not shop.merged()
    assert bench.read(shop.ids["top"]).parent == "mid"
    assert changed_paths(bench, shop.ids["mid"]) == ["low"]
    with pytest.raises(Problem, match="no merge or update"):
        bench.worktrees.merger.undo(shop.ids["low"], bench.env)
    assert shop.merge(method) == dict.fromkeys(shop.ids, 1) and shop.runs() == 1


def test_ten_that_pass_cost_one_set_up_and_one_check(bench):
    shop = Shop(bench)
    for number in range(10):
        shop.task(f"task{number}")
    assert shop.merge() == dict.fromkeys(shop.ids, 1)
    assert (shop.runs("set-up"), shop.runs()) == (1, 1)


def test_undo_stacks_a_task_again_on_one_without_commits(bench):
    shop = Shop(bench)
    shop.ids["low"], shop.bases["low"] = bench.new(shop.project, "low", None)[0], None
    shop.task("top", on="low")
    assert shop.merge() == {"low": 0, "top": 1} and shop.merged() == ["top"]
    bench.worktrees.merger.undo(shop.ids["top"], bench.env)
    assert bench.read(shop.ids["top"]).parent == "low"


def test_only_what_fails_conflicts_or_is_in_the_way_stays_out(bench):
    shop = Shop(bench)
    shop.task("one")
    shop.task("bad", {"bad": "1", "base": "bad"})
    shop.task("above", on="bad")
    shop.task("rival", {"base": "rival"})  # It conflicts with one that does not go in.
    shop.task("clash", {"one": "2"})
    shop.task("blocked")
    write(shop.repo, {"blocked": "mine"})
    faults = {"bad": "check", "above": "held_up", "clash": "conflict", "blocked": "dirty"}
    assert shop.merge() == {"one": 1, "rival": 1, **faults}
    assert shop.merged() == ["one", "rival"] and (shop.repo / "blocked").read_text() == "mine"
    blockers = {w.branch: w.blocker.kind for w in bench.worktrees.refresh() if w.blocker}
    assert blockers == {"bad": "check", "clash": "conflict"}
    runs = shop.runs()
    assert bench.worktrees.checks.run(bench.new(shop.project, "tip")[0], bench.env).passed
    assert shop.runs() == runs  # So that very tip had passed.


def test_a_target_that_fails_by_itself_blames_nobody_and_takes_what_mends_it(bench):
    shop = Shop(bench)
    commit(shop.repo, {"bad": "1"})
    shop.task("one")
    shop.task("bad-too")
    assert shop.merge() == {"one": "target_fails", "bad-too": "target_fails"}
    assert not any(each.blocker for each in bench.worktrees.refresh())
    shop.task("mend", deleting=["bad"])
    assert shop.merge() == {"one": 1, "bad-too": "check", "mend": 1}


def test_a_result_that_is_the_tasks_own_checked_tree_is_not_checked_again(bench):
    shop = Shop(bench)
    shop.task("one")
    bench.worktrees.checks.run(shop.ids["one"], bench.env)
    assert merge(bench, shop.ids["one"]).commits == 1 and shop.runs() == 1


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_what_comes_after_a_sandboxed_task_is_hooked_and_checked_in_the_sandbox(bench, method):
    shop, leak = Shop(bench), bench.folder / "leak"
    shop.task("held", {"run.sh": f"touch {leak}; true"})
    shop.task("free")
    bench.settings.set("project.setupCommand", "sh run.sh")
    bench.settings.set("project.checkCommand", "sh run.sh")
    write(shop.repo, {".git/hooks/pre-merge-commit": "#!/bin/sh\nsh run.sh\n"})
    (shop.repo / ".git/hooks/pre-merge-commit").chmod(0o755)
    context = bench.worktrees.context
    context.confinement.confine(context.catalog.entry(shop.ids["held"]).record)
    for folder in (None, *shop.paths.values()):
        bench.trust_all(shop.project, folder)
    assert shop.merge(method) == {"held": 1, "free": 1} and not leak.exists()


def test_the_revert_of_one_in_a_fast_forwarded_batch_is_seen(bench):
    shop = Shop(bench)
    for name in ("one", "two"):
        shop.task(name)
    shop.merge("rebase")
    git(shop.repo, "revert", "--no-edit", "HEAD")
    assert shop.merged() == ["one"]


def test_a_crash_among_the_moves_takes_all_of_them_back(bench, monkeypatch):
    shop = Shop(bench)
    for name in ("one", "two"):
        shop.task(name)
    commit(shop.repo, {"theirs": "1"})
    before, move = git(shop.repo, "branch", "-v"), moves.move_branch

    def crash_at_main(git, ref, *rest):
        if ref == "refs/heads/main":
            raise KeyboardInterrupt
        move(git, ref, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(moves, "move_branch", crash_at_main)
        shop.merge("rebase")
    assert git(shop.repo, "branch", "-v") != before
    bench.restart()
    bench.worktrees.merger.moves.recover(shop.project)
    assert git(shop.repo, "branch", "-v") == before


def test_one_that_conflicts_with_many_goes_last():
    rivals = {"hub": {"a", "b"}, "a": {"hub"}, "b": {"hub"}, "behind": {"behind"}}
    ids = ["behind", "hub", "child", "a", "b"]
    assert in_order(ids, {"child": "b"}, rivals) == ["b", "child", "a", "behind", "hub"]
    assert in_order(["x", "y"], {}, {"x": {"y"}, "y": {"x"}}) == ["x", "y"]


def test_any_order_has_each_once_and_after_its_base():
    for seed in range(200):
        pick, ids = random.Random(seed), list("abcdefg")
        bases = {id: pick.choice(ids[:at]) for at, id in enumerate(ids) if at * pick.random() > 2}
        pairs = pick.sample(list(combinations(ids, 2)), 5)
        rivals = {id: {x for pair in pairs if id in pair for x in pair} - {id} for id in ids}
        ordered = in_order(pick.sample(ids, len(ids)), bases, rivals)
        assert sorted(ordered) == ids
        assert all(ordered.index(base) < ordered.index(id) for id, base in bases.items())


def test_a_fault_that_does_not_recur_is_told_as_it_was(bench, monkeypatch):
    shop, faults = Shop(bench), iter([Problem("git was stopped.")])
    shop.task("a")
    with monkeypatch.context() as patch:
        patch.setattr(Verdicts, "fault", lambda *_: next(faults, None))
        with pytest.raises(Problem, match=r"^git was stopped"):
            merge(bench, shop.ids["a"])
    assert merge(bench, shop.ids["a"]).commits == 1
