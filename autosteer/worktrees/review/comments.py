"""Review comments that have not been sent yet, and the lines that they are on now."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import Field

from autosteer.git.changes import MAX_TEXT_BYTES
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.context import Context
from autosteer.worktrees.model import FileDiff, Hunk
from autosteer.worktrees.review.comparing import Comparison, FileComparison, FilesComparison
from autosteer.worktrees.review.diffs import both_sides, real_paths
from autosteer.worktrees.review.following import Alignment, Place, find_quote
from autosteer.worktrees.review.reading import Reading
from autosteer.worktrees.review.text import file_text, join_lines, split_lines

REMOVED_KEPT_SECONDS = 86_400


class Spot(Model):
    """Lines that were chosen in a diff. A comment keeps its spot when it is edited."""

    id: str
    path: str
    first_line: int = Field(ge=1)
    line: int = Field(ge=1)
    deleted: bool = False
    """Its numbers are the old file's."""
    quote: str = Field(default="", max_length=20_000)
    digest: str = ""
    """Of the diff in which its numbers hold."""
    suggested_by: str = Field(default="", max_length=200)
    """The agent whose finding it began as."""
    moved_to: str | None = None
    """Its file's name now, after a rename that the comparison with the parent does not show."""


class ReviewComment(Model):
    id: str
    worktree_id: str
    spot: Spot
    text: str = Field(max_length=20_000)
    revision: int = Field(default=0, ge=0, lt=2**53)
    """Rises as it is typed."""

    @property
    def is_suggestion(self) -> bool:
        """A person keeps one by replacing it with a comment of their own on its spot."""
        return bool(self.spot.suggested_by) and self.id == self.spot.id


class Seen(Model):
    """The diff that was on screen, which the file may have left behind already."""

    step_id: str | None = None
    old_blob: str = Field(pattern="^[0-9a-f]+$")
    hunks: list[Hunk]


class CommentedDiff(FileDiff):
    places: dict[str, Place]
    """Where each spot in this file is, by its id."""


@dataclass(frozen=True)
class CommentsChanged:
    present: Sequence[ReviewComment]
    gone: Collection[str]


class Comments:
    """A window edits a comment by replacing it with one of its own, so no two write one text."""

    def __init__(self, context: Context, reading: Reading) -> None:
        self._database = context.database
        self._catalog = context.catalog
        self._bus = context.bus
        self._reading = reading
        self._lock = threading.Lock()  # Keeps events in the order of the changes.
        self._sending: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def all(self, worktree_id: str | None = None) -> list[ReviewComment]:
        return self._read("?1 IS NULL OR worktree_id = ?1", worktree_id)

    def save(self, comment: ReviewComment, seen: Seen | None, replaces: str | None) -> None:
        """A later revision brings back one that was deleted or sent, and an earlier one is void."""
        spot, worktree_id = comment.spot, self._catalog.entry(comment.worktree_id).record.id
        real_paths(spot.path, None)
        content = None
        if seen:
            with suppress(Problem):  # Its quote is enough to go by.
                old, new = self._sides(worktree_id, seen.step_id, seen)
                content = join_lines(old if spot.deleted else new)
        with self._changing([comment.id, *filter(None, [replaces])]), self._database.write() as db:
            db.execute(
                """INSERT INTO comment_spots VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET content = excluded.content WHERE content IS NULL""",
                (spot.id, worktree_id, spot.model_dump_json(), content),
            )
            saved = db.execute(
                """INSERT INTO comments VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE
                SET spot_id = ?2, text = ?3, revision = ?4, removed_at = NULL
                WHERE revision < ?4""",
                (comment.id, spot.id, comment.text, comment.revision),
            )
            if saved.rowcount and replaces:
                sql = "UPDATE comments SET removed_at = ? WHERE id = ?"
                db.execute(sql, (time.time(), replaces))

    def mark(self, removed: Collection[str], restored: Collection[str] = ()) -> None:
        now = time.time()
        marks = [*((now, id) for id in removed), *((None, id) for id in restored)]
        with self._changing([*removed, *restored]), self._database.write() as db:
            db.executemany("UPDATE comments SET removed_at = ? WHERE id = ?", marks)
            db.execute("DELETE FROM comments WHERE removed_at < ?", (now - REMOVED_KEPT_SECONDS,))
            db.execute("DELETE FROM comment_spots WHERE id NOT IN (SELECT spot_id FROM comments)")

    def follow_renames(self, worktree_id: str, as_counted: bool = False) -> None:
        """A file that the branch added is only added under another name once it is renamed."""
        if not (comments := [c for c in self.all(worktree_id) if not c.spot.deleted]):
            return
        entry = self._catalog.entry(worktree_id)
        folder, spots = Path(entry.record.path), {c.spot.id: c.spot for c in comments}.values()
        gone = [spot for spot in spots if not _exists(folder, spot.path)]
        moved = {s.id: s.moved_to for s in gone if s.moved_to and _exists(folder, s.moved_to)}
        if (lost := [spot for spot in gone if spot.id not in moved]) and not entry.position.missing:
            with suppress(Problem):  # They keep their names and quotes.
                moved |= self._new_names(worktree_id, folder, lost, as_counted)
        if changed := {s.id for s in spots if s.moved_to != moved.get(s.id)}:
            sql = "UPDATE comment_spots SET data = json_set(data, '$.moved_to', ?) WHERE id = ?"
            ids = [comment.id for comment in comments if comment.spot.id in changed]
            with self._changing(ids), self._database.write() as db:
                db.executemany(sql, [(moved.get(id), id) for id in changed])

    def _new_names(
        self, worktree_id: str, folder: Path, spots: Sequence[Spot], as_counted: bool
    ) -> dict[str, str]:
        """A file that only resembles the old one does not count, unless it has the very lines."""
        changes = self._reading.changes(Comparison(worktree_id=worktree_id), as_counted)
        known = {path for change in changes for path in (change.path, change.old_path)}
        new = [change.path for change in changes if change.status in ("added", "renamed")]
        texts = {s: text for s in spots if s.path not in known and (text := self._content(s))}
        renamed = self._reading.renames(worktree_id, {s.path: texts[s] for s in texts}, new)
        git = self._reading.objects(worktree_id, None)
        return {
            spot.id: path
            for spot in texts
            if (path := renamed.get(spot.path))
            and not self._follow(git, [spot], read_lines(folder, path))[spot.id].changed
        }

    def diff(self, file: FileComparison) -> CommentedDiff:
        return self._with_places(file, self._reading.diff(file), self.all(file.worktree_id))

    def diffs(self, wanted: FilesComparison) -> list[CommentedDiff]:
        comments = self.all(wanted.worktree_id)
        return [self._with_places(wanted, diff, comments) for diff in self._reading.diffs(wanted)]

    def _with_places(
        self, wanted: Comparison, diff: FileDiff, comments: Sequence[ReviewComment]
    ) -> CommentedDiff:
        places = dict[str, Place]()
        names = {diff.path, diff.old_path or diff.path}
        if spots := [c.spot for c in comments if names & {c.spot.path, c.spot.moved_to}]:
            old, new = self._sides(wanted.worktree_id, wanted.step_id, diff)
            git = self._reading.objects(wanted.worktree_id, wanted.step_id)
            for deleted, lines in ((True, old), (False, new)):
                places |= self._follow(git, [s for s in spots if s.deleted == deleted], lines)
        return CommentedDiff(**vars(diff), places=places)

    @contextmanager
    def sending(
        self, worktree_id: str, ids: Collection[str], shown: Mapping[str, str] | None = None
    ) -> Iterator[list[tuple[ReviewComment, Place]]]:
        """These, with the paths and lines that they have now. They go once they have been sent.

        The files that were `shown`, by their stamps, then count as reviewed.
        """
        with self._sending[worktree_id]:
            self.follow_renames(worktree_id)
            comments = [c for c in self.all(worktree_id) if c.id in ids and not c.is_suggestion]
            if not comments:
                raise Problem("Those comments have been sent or deleted already.", code="stale")
            with self._reading.sending_review(worktree_id, shown):
                yield list(self._in_folder(worktree_id, comments))
                now = {(c.id, c.revision) for c in self.all(worktree_id)}
                self.mark([c.id for c in comments if (c.id, c.revision) in now])

    def _in_folder(
        self, worktree_id: str, comments: Sequence[ReviewComment]
    ) -> Iterator[tuple[ReviewComment, Place]]:
        git = self._catalog.reader(self._catalog.entry(worktree_id))
        changes = self._reading.changes(Comparison(worktree_id=worktree_id))
        renamed = {change.old_path: change.path for change in changes}
        for comment in comments:
            spot = comment.spot
            if spot.deleted:
                yield comment, Place(first_line=spot.first_line, line=spot.line)
                continue
            path = spot.moved_to or renamed.get(spot.path, spot.path)
            spot = spot.model_copy(update={"path": path})
            place = self._follow(git, [spot], read_lines(git.folder, spot.path))[spot.id]
            yield comment.model_copy(update={"spot": spot}), place

    def _follow(self, git: Git, spots: Sequence[Spot], lines: list[str]) -> dict[str, Place]:
        aligned = cache(lambda content: Alignment(git, split_lines(content), lines))
        places = {}
        for spot in spots:
            if (content := self._content(spot)) is not None:
                places[spot.id] = aligned(content).follow(spot.first_line, spot.line)
                continue
            other_side = "+" if spot.deleted else "-"
            quoted = [row[1:] for row in spot.quote.split("\n") if not row.startswith(other_side)]
            found = find_quote(quoted, spot.line, lines)
            last = found.line if found else spot.line
            first = max(1, last - spot.line + spot.first_line)
            places[spot.id] = Place(first_line=first, line=last, changed=not found)
        return places

    def _content(self, spot: Spot) -> str | None:
        """Its file as it was when the spot was chosen, if that was kept."""
        rows = self._database.read("SELECT content FROM comment_spots WHERE id = ?", (spot.id,))
        return rows[0]["content"] if rows else None

    def _sides(
        self, worktree_id: str, step_id: str | None, diff: Seen | FileDiff
    ) -> tuple[list[str], list[str]]:
        git = self._reading.objects(worktree_id, step_id)
        old = git.run("cat-file", "blob", diff.old_blob, ok=(0, 128)) if diff.hunks else b""
        return both_sides(file_text(old), diff.hunks)

    def _read(self, condition: str, value: str | None) -> list[ReviewComment]:
        rows = self._database.read(
            f"""SELECT comments.id, worktree_id, data, text, revision
            FROM comments JOIN comment_spots ON spot_id = comment_spots.id
            WHERE removed_at IS NULL AND ({condition}) ORDER BY comment_spots.rowid""",
            (value,),
        )
        return [
            ReviewComment(**dict(row), spot=Spot.model_validate_json(row["data"]))
            for row in rows
            if row["text"].strip()
        ]

    @contextmanager
    def _changing(self, ids: Collection[str]) -> Iterator[None]:
        with self._lock:
            yield
            present = [comment for id in ids for comment in self._read("comments.id = ?", id)]
            self._bus.publish(CommentsChanged(present, {*ids} - {each.id for each in present}))


def _exists(folder: Path, path: str) -> bool:
    return any(os.path.lexists(folder / name) for name in real_paths(path, None))


def read_lines(folder: Path, path: str) -> list[str]:
    """A file that is gone, or that no diff would show, has none."""
    for file in (folder / name for name in real_paths(path, None)):
        with suppress(OSError):
            if file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_TEXT_BYTES:
                return split_lines(file_text(file.read_bytes()))
    return []
