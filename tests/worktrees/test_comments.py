"""Comments are kept one by one, and stay with their lines."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from autosteer.store.migrate import migrate
from autosteer.system.errors import Problem
from autosteer.worktrees.review.comments import ReviewComment, Seen, Spot
from autosteer.worktrees.review.comparing import FileComparison
from autosteer.worktrees.review.diffs import both_sides
from autosteer.worktrees.review.text import join_lines
from tests.support.repos import commit, git, write


def functions(*names):
    """Three lines each, of which the last two are the same in all."""
    return "".join(f"def {name}():\n    check()\n    return None\n" for name in names)


class Reviewer:
    def __init__(self, bench, files):
        self.bench = bench
        project, self.repo = bench.add(files)
        self.id, self.path = bench.new(project, "feat/x")

    @property
    def comments(self):
        return self.bench.worktrees.comments

    def look(self, path="f", **options):
        return self.comments.diff(FileComparison(worktree_id=self.id, path=path, **options))

    def comment(self, diff, first_line, line, id="a", deleted=False, step_id=None):
        spot = Spot(id=id, path=diff.path, first_line=first_line, line=line, deleted=deleted)
        comment = ReviewComment(id=id, worktree_id=self.id, spot=spot, text="Why?", revision=1)
        seen = Seen(step_id=step_id, old_blob=diff.old_blob, hunks=diff.hunks)
        self.comments.save(comment, seen, None)
        return comment

    def retype(self, comment, text, revision):
        later = comment.model_copy(update={"text": text, "revision": revision})
        self.comments.save(later, None, None)

    def texts(self):
        return [comment.text for comment in self.comments.all(self.id)]

    def send(self):
        with self.comments.sending(self.id, [c.id for c in self.comments.all()]) as placed:
            return [(c.spot.path, *dict(place).values()) for c, place in placed]


@pytest.fixture
def reviewer(bench):
    reviewer = Reviewer(bench, {"f": functions("one")})
    write(reviewer.path, {"f": functions("one", "two", "three")})
    return reviewer


@pytest.mark.parametrize(
    ("later", "place"),
    [
        (functions("a", "b", "one", "two", "three"), (11, 12, False)),
        (functions("one", "a", "two", "b", "three"), (8, 9, False)),
        (functions("two", "three"), (2, 3, False)),
        (functions("one", "two", "three").replace("\n", "\r\n"), (5, 6, False)),
        (functions("a", "one") + "def two():\n    pass\n" + functions("three"), (8, 8, True)),
        (functions("one", "three"), (3, 3, True)),
        ("", (1, 1, True)),
    ],
    ids=["above", "around", "removed above", "endings", "edited", "deleted", "emptied"],
)
def test_a_comment_follows_lines_that_others_repeat(reviewer, later, place):
    seen = reviewer.look()
    write(reviewer.path, {"f": later})  # Before the comment has even been stored.
    reviewer.comment(seen, 5, 6)
    reviewer.bench.restart()
    assert tuple(dict(reviewer.look().places["a"]).values()) == place
    assert reviewer.send() == [("f", *place)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.in_ci(0, 1)
def test_comments_stay_on_their_lines_through_random_edits(bench, seed):
    pick, names = random.Random(seed), (f"line {number}" for number in range(10**6))

    def edited(lines):
        return [x for line in lines for x in pick.choice([[line]] * 4 + [[], [next(names), line]])]

    old = [next(names) for _ in range(60)]
    reviewer, new = Reviewer(bench, {"f": join_lines(old)}), edited(old)
    write(reviewer.path, {"f": "\n".join(new)})
    diff = reviewer.look()
    assert both_sides(join_lines(old), diff.hunks) == (old, new)
    for number, line in enumerate(new, 1):
        reviewer.comment(diff, number, number, id=line)
    commit(reviewer.path)
    last = edited(edited(new))
    last += [last.pop(0)]
    write(reviewer.path, {"f": join_lines(last)})
    for line, place in reviewer.look().places.items():
        assert place.changed == (line not in last)
        assert place.changed or last[place.line - 1] == line


def test_a_comment_follows_a_rename_and_outlives_its_file(reviewer):
    write(reviewer.path, {"f": functions("one") + "x\n", "g": "gone\n"})
    reviewer.comment(reviewer.look(), 4, 4)
    reviewer.comment(reviewer.look("g"), 1, 1, id="b")
    git(reviewer.path, "mv", "f", "renamed")
    (reviewer.path / "g").unlink()
    assert reviewer.look("renamed", old_path="f").places["a"].line == 4
    assert reviewer.send() == [("renamed", 4, 4, False), ("g", 1, 1, True)]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_comment_follows_the_renames_of_a_file_that_the_branch_added(reviewer, is_committed):
    text = functions("a", "b", "c", "d")
    write(reviewer.path, {"new": text})
    reviewer.comment(reviewer.look("new"), 4, 4)
    for old, new in (("new", "moved"), ("moved", "again")):
        (reviewer.path / old).unlink()
        write(reviewer.path, {new: "import os\n" + text})
        if is_committed:
            commit(reviewer.path)
        reviewer.comments.follow_renames(reviewer.id)
        assert reviewer.look(new).places["a"].line == 5
    (reviewer.path / "again").rename(reviewer.path / "last")
    assert reviewer.send() == [("last", 5, 5, False)]
    assert reviewer.texts() == []


def test_a_comment_stays_with_a_deleted_file_if_another_only_resembles_it(reviewer):
    write(reviewer.path, {"new": functions("a", "b", "c"), "other": functions("a", "x", "c")})
    reviewer.comment(reviewer.look("new"), 4, 4)
    (reviewer.path / "new").unlink()
    assert reviewer.send() == [("new", 1, 1, True)]


def test_a_comment_on_deleted_lines_follows_the_parent(reviewer):
    write(reviewer.path, {"f": "def one():\n    check()\n"})
    reviewer.comment(reviewer.look(), 3, 3, deleted=True)
    commit(reviewer.path)
    commit(reviewer.repo, {"f": "import os\n" + functions("one")})
    git(reviewer.path, "merge", "--no-edit", "main")
    assert reviewer.look().places["a"].line == 4


def test_a_comment_on_a_past_turn_is_sent_with_the_lines_of_today(reviewer):
    checkpoints = reviewer.bench.worktrees.checkpoints
    turn = checkpoints.begin_turn(reviewer.id, "session").id
    write(reviewer.path, {"f": functions("one", "two", "three", "four")})
    checkpoints.end_turn(turn)
    write(reviewer.path, {"f": functions("four", "five")})
    reviewer.comment(reviewer.look(step_id=turn), 11, 11, step_id=turn)
    assert reviewer.send() == [("f", 2, 2, False)]


def test_only_what_was_sent_is_taken_away(reviewer):
    first, second = (reviewer.comment(reviewer.look(), 4, 4, id=id) for id in "ab")
    with pytest.raises(Problem, match="No agent"), reviewer.comments.sending(reviewer.id, "ab"):
        raise Problem("No agent took it.")
    with reviewer.comments.sending(reviewer.id, ["a", "b"]):
        reviewer.retype(second, "Why? And", 2)
    assert reviewer.texts() == ["Why? And"]
    with pytest.raises(Problem, match="already"), reviewer.comments.sending(reviewer.id, ["a"]):
        pass
    reviewer.retype(first, "A save that is repeated", 1)
    reviewer.retype(second, "A save that comes late", 1)
    assert reviewer.texts() == ["Why? And"]


def test_comments_that_the_page_kept_as_one_list_come_through(reviewer):
    bench, place = reviewer.bench, {"path": "f", "first_line": 4, "line": 5, "deleted": False}
    listed = [
        place | {"quote": "+def two():\n+    check()", "text": 'Naïve "quotes"\nand a line'},
        place | {"quote": "+no longer there", "text": "Second"},
    ]
    bench.close()
    newer = bench.home.database.rename(bench.folder / "newer.db")
    with closing(sqlite3.connect(bench.home.database, isolation_level=None)) as old:
        migrate(old, bench.home.database, up_to=6)
        old.execute("ATTACH ? AS newer", (str(newer),))
        columns = "id, project_id, state, path, branch, parent, branched_at"
        old.execute("INSERT INTO projects SELECT * FROM newer.projects")
        old.execute(f"INSERT INTO worktrees ({columns}) SELECT {columns} FROM newer.worktrees")
        state = {f"comments:{reviewer.id}": listed, "comments:gone": listed, "panel": "changes"}
        rows = [(key, json.dumps(value)) for key, value in state.items()]
        old.executemany("INSERT INTO ui_state VALUES (?, ?)", rows)
    bench.start()
    assert reviewer.texts() == [comment["text"] for comment in listed]
    assert [row["key"] for row in bench.database.read("SELECT key FROM ui_state")] == ["panel"]
    write(reviewer.path, {"f": functions("a", "b", "one", "two", "three")})
    assert reviewer.send() == [("f", 10, 11, False), ("f", 4, 5, True)]
