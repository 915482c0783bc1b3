"""People, agents and a forge make random moves on a real repository, through the real server.

`python -m tests.moves.machine --moves 5000 --seeds 20` runs it for as long as asked.
"""

import argparse
import json
import re
import sqlite3
import subprocess
import tempfile
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autosteer.system.errors import Problem
from tests.moves import files
from tests.moves.ledger import Ledger
from tests.support.app import App
from tests.support.repos import commit, git, make_repo, write
from tests.support.waiting import until

MOST_TASKS = 3
STEPS = 60
REFUSALS = ("conflict", "dirty", "busy", "no_parent", "failed", "stale", "unrelated")
METHODS = ("merge", "squash", "squash", "rebase")
EDITS = ("edit", "edit", "add", "add", "delete", "put back", "rename")
AGENT_GIT = ("merge", "merge", "merge", "rebase", "reset", "checkout", "stash", "stage", "amend")
COMMIT_MOVES = ("drop", "drop below", "amend", "recommit", "leave the stack", "cherry-pick")
# The turn stays open at this request, while the test does the agent's work.
HOLD = '%%tool Bash {"command": "touch ../hold"}'
NUMBERS = count(1)
# Hypothesis picks the moves. Left to pick their details too, it would seldom get two merges deep.
dice = st.randoms(use_true_random=True)


@dataclass
class Place:
    id: str
    branch: str
    path: Path
    base: "Place | None" = None
    chat: str | None = None
    edits: dict = field(default_factory=dict)
    """What each turn's edits changed, by its step."""
    undone: tuple | None = None
    """The last undo's step, and the worktree's state before it and after it."""
    rewritten: bool = False
    trashed_as: dict | None = None

    @property
    def has_its_history(self):
        """Once commits are rewritten, nothing links a later deletion to what was merged."""
        return not self.rewritten and (not self.base or self.base.has_its_history)


class Moves(RuleBasedStateMachine):
    def __init__(self, app, tally):
        super().__init__()
        self.app, self.tally, self.ledger = app, tally, Ledger()
        first = {}
        for number in (next(NUMBERS), next(NUMBERS)):
            first[f"{number}-0.txt"] = files.render(number, dict.fromkeys(files.SLOTS, "first"))
        self.repo = make_repo(app.folder / f"shop{next(NUMBERS)}", first | {".gitignore": "*.db\n"})
        git(self.repo, "branch", "develop")
        self.project = app.project(self.repo)["id"]
        self.main = Place(app.main_worktree(self.repo)["id"], "main", self.repo)
        self.tasks, self.trashed, self.has_moved = [], [], False

    def teardown(self):
        note(git(self.repo, "log", "--all", "--graph", "--oneline", "--decorate", "--name-status"))
        try:
            while self.trashed:
                self._restore(self.trashed[-1])
        finally:
            self.app.call("project.remove", project_id=self.project, confirmed=True)

    # What people and agents do with files and git

    @initialize(pick=dice)
    def first_task(self, pick):
        self._start(self.main, pick)

    @precondition(lambda self: len(self.tasks) < MOST_TASKS)
    @rule(pick=dice)
    def start_a_task(self, pick):
        self._start(pick.choice([self.main, *self.tasks]), pick)

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def work_in_a_task(self, pick):
        task = pick.choice(self.tasks)
        self._work(task, pick)
        if pick.random() < 0.15:
            write(task.path, {"dev.db": f"v{next(NUMBERS)}"})

    @rule(pick=dice)
    def work_in_main(self, pick):
        self._work(self.main, pick, commits=0.9)

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def turn(self, pick):
        task = pick.choice(self.tasks)
        with self._turn(task) as edits:
            if pick.random() < 0.6:
                self._own_git(task, pick.choice(AGENT_GIT), pick)
            if pick.random() < 0.6:
                edits |= self._work(task, pick)
        if pick.random() < 0.4:
            self._undo(task, "step")

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def move_commits(self, pick):
        """Rewrites that others may build on, and commits that go from one branch to another."""
        place, kind = pick.choice([self.main, *self.tasks, *self.tasks]), pick.choice(COMMIT_MOVES)
        if git(place.path, "status", "--porcelain"):
            commit(place.path, message=f"Change {next(NUMBERS)}")
        had, head = files.on_disk(place.path), self._head(place)
        if kind in ("amend", "recommit"):
            if kind == "recommit" and not self._try_git(place.path, "reset", "--soft", "HEAD~"):
                return
            self._work(place, pick, commits=0)
            git(place.path, "add", "--all")
            amend = ["--amend"] * (kind == "amend")
            git(place.path, "commit", "-q", "--allow-empty", "-m", "Change anew", *amend)
        else:
            self._move(place, kind, pick)
            if files.has_twins(place.path):
                git(place.path, "reset", "-q", "--hard", head)
            self._note_moved(place, kind, had)
        for task in self.tasks if place is self.main else [place]:
            task.rewritten = True
        self._log(f"git {kind} in {place.branch}")

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def squash_from_outside(self, pick):
        task = pick.choice(self.tasks)
        if self._parent_of(task) != "main" or git(self.repo, "status", "--porcelain"):
            return
        before = self._facts("main")
        is_clean = self._try_git(self.repo, "merge", "--squash", self._head(task))
        if is_clean and not files.has_twins(self.repo):
            self._try_git(self.repo, "commit", "-m", "Squashed on the forge")
        git(self.repo, "reset", "-q", "--hard")
        self.ledger.write(files.differences(before, self._facts("main")))
        self._log(f"squash {task.branch} from outside")

    # What the app does

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def merge(self, pick):
        self._merge(pick.choice(self.tasks), pick.choice(METHODS))

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def work_and_merge(self, pick):
        task = pick.choice(self.tasks)
        for _ in range(pick.randint(1, 3)):
            self._work(task, pick)
            self._merge(task, pick.choice(METHODS))

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def update(self, pick):
        task, rebase = pick.choice(self.tasks), pick.random() < 0.5
        before, had, head = self._everything(), files.on_disk(task.path), self._head(task)
        if self._attempt("worktree.update", worktree_id=task.id, rebase=rebase):
            self._require_kept(before)
            if files.has_twins(task.path):  # Git sees no link between the two names of a file.
                git(task.path, "stash", "--include-untracked")
                git(task.path, "reset", "-q", "--hard", head)
                task.rewritten = True
            else:
                changes = files.differences(had, files.on_disk(task.path))
                assert not self.ledger.unmeant(changes), "The update took back someone's work"
        self._log(f"update {task.branch}, rebase={rebase}")

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def discard(self, pick):
        task = pick.choice(self.tasks)
        if not (diffs := self._diffs(task, "uncommitted")):
            return
        diff, before, had = pick.choice(diffs), self._state(task), files.on_disk(task.path)
        which = {name: diff[name] for name in ("path", "old_path", "digest")}
        step = self.app.call("worktree.discard", worktree_id=task.id, scope="uncommitted", **which)
        self._log(f"discard {diff['path']} in {task.branch}")
        self.ledger.write(files.differences(had, files.on_disk(task.path)))
        if pick.random() < 0.5:
            self.app.call("step.undo", step_id=step["id"])
            assert self._state(task) == before, "Undo did not bring back the discard"

    @precondition(lambda self: any(task.edits for task in self.tasks))
    @rule(pick=dice)
    def undo(self, pick):
        task = pick.choice([task for task in self.tasks if task.edits])
        self._undo(task, pick.choice(["step", "step", "since"]))

    @precondition(lambda self: any(task.undone for task in self.tasks))
    @rule(pick=dice)
    def redo(self, pick):
        task = pick.choice([task for task in self.tasks if task.undone])
        (step_id, before, after), task.undone = task.undone, None
        is_untouched, had = self._state(task) == after, files.on_disk(task.path)
        is_done = self._attempt("step.undo", step_id=step_id)
        self._log(f"redo in {task.branch}")
        if is_untouched:
            assert is_done and self._state(task) == before, "Redo did not bring everything back"
        files.drop_new_twins(task.path, had)
        self.ledger.write(files.differences(had, files.on_disk(task.path)))

    @precondition(lambda self: self.tasks)
    @rule(pick=dice)
    def remove(self, pick):
        task = pick.choice(self.tasks)
        task.trashed_as = self._state(task)
        self.app.call("worktree.remove", worktree_ids=[task.id], confirmed=True)
        self._log(f"remove {task.branch}")
        self.tasks.remove(task)
        self.trashed.append(task)

    @precondition(lambda self: self.trashed)
    @rule(pick=dice)
    def restore(self, pick):
        self._restore(pick.choice(self.trashed))

    @precondition(lambda self: self.trashed)
    @rule()
    def expire(self):
        with closing(sqlite3.connect(self.app.home.database, timeout=60)) as database, database:
            database.execute("UPDATE trash SET item = json_set(item, '$.expires_at', 0)")
        left = {item["worktree_id"] for item in self.app.call("trash.list")}
        for task in [task for task in self.trashed if task.id not in left]:
            self._log(f"expire {task.branch}")
            self.trashed.remove(task)
            lost = _values(task.trashed_as["files"]) - self._values_in_git()
            assert not lost, f"Expiry deleted the only copy of {lost}"

    # What holds after every move

    @invariant()
    def what_reads_merged_is_in_main(self):
        self.tally["moves"] += self.has_moved
        self.has_moved = False
        self.ledger.see_main(self._facts("main"))
        merged = {each["id"] for each in self._listed() if each["merged"]}
        for task in (task for task in self.tasks if task.id in merged):
            self.tally["read as merged"] += 1
            missing = self.ledger.missing_from_main(task.id, files.on_disk(task.path))
            if not task.has_its_history:
                missing = {k: v for k, v in missing.items() if v not in (None, "first")}
            assert not missing, f"{task.branch} reads Merged, but main lacks {missing}"

    @invariant()
    def the_users_branches_are_there(self):
        branches = git(self.repo, "branch", "--format=%(refname:short)").split()
        assert {"main", "develop"} <= set(branches), "A branch of the user's has gone"

    # The moves' parts

    def _start(self, base, pick):
        branch = f"task{next(NUMBERS)}"
        if not self._try_git(self.repo, "rev-parse", "--verify", base.branch):
            return
        made = self.app.call(
            "worktree.new", project_id=self.project, branch=branch, base=base.branch
        )
        self.tasks.append(Place(made["id"], branch, Path(made["path"]), base))
        self._log(f"start {branch} on {base.branch}")
        self._work(self.tasks[-1], pick)

    def _work(self, place, pick, commits=0.6):
        before = files.on_disk(place.path)
        for _ in range(pick.randint(1, 2)):
            self._edit(place, pick.choice(EDITS), pick)
        changes = files.differences(before, files.on_disk(place.path))
        self.ledger.write(changes, place.id)
        if is_committed := pick.random() < commits:
            commit(place.path, message=f"Change {next(NUMBERS)}")
        self._log(f"in {place.branch}: {changes}, committed={is_committed}")
        return changes

    def _edit(self, place, kind, pick):
        facts, value = files.on_disk(place.path), f"v{next(NUMBERS)}"
        present = sorted({number for number, _ in facts})
        own = sorted({number for number, _ in self.ledger.claims[place.id]} & set(present))
        if kind == "add" or len(present) < 2:
            number = next(NUMBERS)
            text = files.render(number, dict.fromkeys(files.SLOTS, value))
            write(place.path, {f"{number}-0.txt": text})
            return
        number = pick.choice(own if own and pick.random() < 0.7 else present)
        file = place.path / facts[number, "path"]
        values = {slot: facts[number, slot] for slot in files.SLOTS}
        if kind == "delete":
            file.unlink()
        elif kind == "rename":
            file.rename(file.with_name(f"{number}-{next(NUMBERS)}.txt"))
        else:
            values[pick.choice(files.SLOTS)] = value if kind == "edit" else "first"
            file.write_text(files.render(number, values))

    def _own_git(self, task, kind, pick):
        folder, parent = task.path, self._parent_of(task) or "main"
        if kind in ("merge", "rebase"):
            commit(folder, message="Work so far")
            had, head = files.on_disk(folder), self._head(task)
            if not self._try_git(folder, kind, parent):
                self._try_git(folder, kind, "--abort")
            if files.has_twins(folder):
                git(folder, "reset", "-q", "--hard", head)
            self.ledger.write(files.differences(had, files.on_disk(folder)))
        elif kind == "reset":
            self._try_git(folder, "reset", *pick.choice([("--hard", parent), ("--soft", "HEAD~")]))
        elif kind == "checkout":
            is_away = git(folder, "branch", "--show-current") == "develop"
            self._try_git(folder, "checkout", task.branch if is_away else "develop")
        elif kind == "amend" and git(folder, "log", "-1", "--format=%s").startswith("Change"):
            self._work(task, pick, commits=0)
            git(folder, "add", "--all")
            git(folder, "commit", "-q", "--amend", "--allow-empty", "--no-edit")
        elif kind == "stash":
            git(folder, "stash", "--include-untracked")
        else:
            git(folder, "add", "--all")
        task.rewritten |= kind in ("rebase", "reset", "checkout", "amend")
        self._log(f"git {kind} in {task.branch}")

    def _move(self, place, kind, pick):
        other = self._head(pick.choice([self.main, *self.tasks]))
        command = {
            "drop": ("reset", "--hard", "HEAD~"),
            "drop below": ("rebase", "--onto", "HEAD~2", "HEAD~"),
            "leave the stack": ("rebase", "--onto", "main", (place.base or place).branch),
            "cherry-pick": ("cherry-pick", other),
        }[kind]
        if not self._try_git(place.path, *command):
            self._try_git(place.path, command[0], "--abort")

    def _note_moved(self, place, kind, had):
        """Only its author may delete work by dropping it. Whoever still has it inherits it."""
        changes = files.differences(had, files.on_disk(place.path))
        own = self.ledger.claims[place.id]
        self.ledger.write({k: c for k, c in changes.items() if k in own or kind == "cherry-pick"})
        if kind.startswith("drop"):
            for task in self.tasks:
                self.ledger.hand_over(changes, task.id, files.on_disk(task.path))

    @contextmanager
    def _turn(self, task):
        if not task.chat:
            task.chat = self.app.call("session.new", worktree_id=task.id)["id"]
        self.app.call("session.send", id=task.chat, text=HOLD)
        self.app.wait(task.chat, "waiting")
        self._log(f"a turn begins in {task.branch}")
        yield (edits := {})
        self.app.call("session.interrupt", id=task.chat)
        self.app.wait(task.chat, "idle")
        until(lambda: self._steps(task)[0]["files"] is not None)
        task.edits[self._steps(task)[0]["id"]] = edits
        self._log("the turn ends")

    def _undo(self, task, reach):
        turns = [s["id"] for s in self._steps(task) if s["id"] in task.edits and not s["undone_by"]]
        if not turns:
            return
        before, had = self._state(task), files.on_disk(task.path)
        step = self._attempt("step.undo", step_id=turns[0], reach=reach)
        self._log(f"undo in {task.branch}, reach={reach}: {bool(step)}")
        if step:
            task.undone = (step["id"], before, self._state(task))
            files.drop_new_twins(task.path, had)
            task.rewritten |= before["head"] != self._head(task)
            self.tally["undos of commits"] += before["head"] != self._head(task)
            # Taking back the task's own work is meant. Taking back what it got elsewhere is not.
            own = self.ledger.claims[task.id]
            changes = files.differences(had, files.on_disk(task.path))
            self.ledger.write({key: change for key, change in changes.items() if key in own})

    def _merge(self, task, method):
        if not (parent := self._parent_of(task)):
            return
        try:
            shown, had = files.in_diffs(self._diffs(task, "parent")), self._facts(parent)
        except Problem as problem:  # A first commit was rewritten, so there is nothing to show.
            assert problem.code == "unrelated", problem
            assert not self._try_git(self.repo, "merge-base", parent, self._head(task))
            return
        before, head = self._everything(), self._head(task)
        wanted = {"worktree_ids": [task.id], "method": method, "confirmed": True}
        [outcome] = self.app.call("worktree.merge", **wanted)
        self._log(f"merge {task.branch} into {parent} by {method}: {outcome['error']}")
        if error := outcome["error"]:
            assert error["code"] in REFUSALS, error
            if self._head(task) == head:
                assert self._everything() == before, "A failed merge changed something"
            else:
                assert self._head(task)[:7] in json.dumps(error), "The commit is not named"
                assert self._facts(parent) == had
            return
        self.tally[f"merges by {method}"] += 1
        self.ledger.see_main(self._facts("main"))
        expected = {key: value for key, value in (had | shown).items() if value}
        unshown = files.differences(expected, self._facts(parent))
        assert not unshown, f"It showed {shown}, but the merge differs in {unshown}"
        reverted = self.ledger.unmeant(files.differences(had, expected))
        assert not reverted, f"The merge took back someone's work: {reverted}"
        self._require_kept(before)

    def _restore(self, task):
        self.trashed.remove(task)
        task.path = Path(self.app.call("trash.restore", worktree_id=task.id)["path"])
        self._log(f"restore {task.branch}")
        self.tasks.append(task)
        now, then = self._state(task), task.trashed_as
        if now["head"] == then["head"]:
            assert now == then, "Restore did not bring everything back"
        else:  # Its branch stayed for a child, and has got that one's work since.
            assert _values(then["files"]) <= _values(now["files"]) | self._values_in_git()

    def _attempt(self, command, **arguments):
        """None if it was refused, which must change nothing."""
        before = self._everything()
        try:
            return self.app.call(command, **arguments)
        except Problem as problem:
            assert problem.code in REFUSALS, problem
            assert self._everything() == before, f"It changed something, but said: {problem}"
            self.tally[f"refusals of {command}"] += 1
            self._log(f"refused: {problem}")
            return None

    def _require_kept(self, before):
        had, have = (
            set().union(*(_values(state["files"]) for state in states))
            for _, states in (before, self._everything())
        )
        assert not (lost := had - have - self._values_in_git()), f"{lost} is nowhere any more"

    # Reading the world

    def _everything(self):
        branches = git(self.repo, "for-each-ref", "refs/heads")
        return branches, [self._state(place) for place in (self.main, *self.tasks)]

    def _state(self, place):
        found = {file.name: file.read_text() for file in place.path.glob("[!.]*")}
        index = git(place.path, "ls-files", "--stage")
        return {"files": found, "head": self._head(place), "index": index}

    def _values_in_git(self):
        return _values({"": git(self.repo, "log", "--branches", "--patch", "-m", "--format=")})

    def _head(self, place):
        return git(place.path, "rev-parse", "HEAD")

    def _facts(self, branch):
        return files.in_commit(self.repo, git(self.repo, "rev-parse", branch))

    def _listed(self):
        return self.app.call("worktree.list", project_id=self.project)

    def _parent_of(self, task):
        return next(each["parent"] for each in self._listed() if each["id"] == task.id)

    def _steps(self, task):
        return self.app.call("step.list", worktree_id=task.id)

    def _diffs(self, task, scope):
        which = {"worktree_id": task.id, "scope": scope}
        return [
            self.app.call("worktree.diff", **which, path=each["path"], old_path=each["old_path"])
            for each in self.app.call("worktree.changes", **which)
        ]

    def _try_git(self, folder, *arguments):
        command = ["git", *arguments]
        return not subprocess.run(
            command, cwd=folder, env=self.app.env, capture_output=True
        ).returncode

    def _log(self, text):
        self.has_moved = True  # A rule that found nothing to do is no move.
        note(f"#   {text}")


def _values(texts):
    return set(re.findall(r"\bv\d+\b", " ".join(texts.values())))


def run(app, number, moves):
    """Makes at least that many moves from a seed, and returns what they came to."""
    tally = Counter()
    limits = settings(
        max_examples=2,
        stateful_step_count=min(STEPS, moves),
        phases=[Phase.generate],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    for attempt in count():
        machine = seed(number * 1000 + attempt)(lambda: Moves(app, tally))
        run_state_machine_as_test(machine, settings=limits)
        if tally["moves"] >= moves:
            return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=1000, help="in all")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=0)
    options, total = parser.parse_args(), Counter()
    for number in range(options.first_seed, options.first_seed + options.seeds):
        with tempfile.TemporaryDirectory() as folder, closing(App(Path(folder))) as app:
            print(f"Seed {number}", flush=True)
            total += run(app, number, -(-options.moves // options.seeds))
            assert "Traceback" not in app.log(), app.log()
    print(dict(sorted(total.items())))


if __name__ == "__main__":
    main()
