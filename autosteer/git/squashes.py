"""Finding the commits of a target that are squashes of a branch, whoever made them.

A commit is the squash of another if merging that one into its parent gives exactly its files. Only
this proof counts. Paths and lines merely say which pairs are worth trying it on.

A branch that goes back to files that it had before has several commits that pass. Each squash is
put down to the first of them, since a later squash may have brought those in between. Only the last
squash takes in all that it can.
"""

from collections.abc import Collection, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from autosteer.git.history import Commit, list_commits
from autosteer.git.lineage import Lineage, Squash
from autosteer.git.lines import DIFF, changed_lines, few_pathspecs, net_lines, one_per_line
from autosteer.git.presence import Proofs, moves, removes
from autosteer.git.runner import Git
from autosteer.git.three_way import merge_trees


class Edit(NamedTuple):
    status: str
    blob: str


class SquashSearch:
    """One search for what a target has of a head. It adds what it proves to the lineage."""

    def __init__(self, git: Git, lineage: Lineage, proofs: Proofs, head: str, target: str) -> None:
        self._git = git
        self._lineage = lineage
        self._proofs = proofs
        self._target = target
        self._held = lineage.reach(target)
        self._own = list_commits(git, head, "--not", *self._held)
        self._forks = self._own[0].parents if self._own else ()
        self._net_lines = cache(partial(net_lines, git))

    def run(self, excused: Collection[str]) -> dict[str, str]:
        """Returns each commit that reverted a squash, and that squash. `excused` ones do not."""
        forks, reverts = self._forks, dict[str, str]()
        if not forks or self._target in forks:
            return reverts
        paths = {path for edits in self._own_edits.values() for path in edits}
        standing: list[Commit] = []
        commits, edits = self._of_target(paths, forks) if paths else ([], {})
        for commit in commits:
            if edits[commit.id].keys() <= paths and self._prove(commit, edits[commit.id]):
                standing.append(commit)
                continue
            for result in standing if commit.id not in excused else ():
                overlaps = not edits[result.id].keys().isdisjoint(edits[commit.id])
                if overlaps and self._reverts(commit, result):
                    self._withdraw(result)
                    kept = {squash.result for squash in self._lineage.squashes}
                    standing = [each for each in standing if each.id in kept]
                    reverts[commit.id] = result.id
                    break
        results = {squash.result for squash in self._lineage.squashes}
        for last in [commit for commit in commits if commit.id in results][-1:]:
            self._extend(last, edits[last.id])
        return reverts

    def _of_target(
        self, paths: set[str], forks: Collection[str]
    ) -> tuple[list[Commit], dict[str, dict[str, Edit]]]:
        """List the target's commits that touch the paths, which gain whatever it may have renamed
        them to.
        """
        while True:
            span = ("--no-merges", "--full-history", self._target, "--not", *forks)
            commits = list_commits(self._git, *span, paths=few_pathspecs(paths))
            edits = self._read_edits([commit.id for commit in commits])
            renamed = {
                path
                for each in edits.values()
                if any(edit.status == "D" and old in paths for old, edit in each.items())
                for path, edit in each.items()
                if edit.status == "A"
            }
            if renamed <= paths:
                return [commit for commit in commits if commit.parents and edits[commit.id]], edits
            paths |= renamed

    def _prove(self, result: Commit, edits: dict[str, Edit]) -> bool:
        lineage, known = self._lineage, self._sources_of(result)
        for source in self._likely_sources(result, edits):
            is_later = any(lineage.contains(source.id, each) for each in known)
            if not is_later and self._is_squash(result, source):
                if self._is_early(result) and self._is_squash_of_forks(result):
                    return False
                lineage.squashes.append(Squash(source.id, result.id))
                return True
        return False

    def _extend(self, result: Commit, edits: dict[str, Edit]) -> None:
        """Later commits that change nothing in the end, such as an empty one, went in with it."""
        lineage = self._lineage
        if not all(lineage.has(result.id, fork) for fork in self._forks):
            return
        for source in self._likely_sources(result, edits, latest_first=True):
            if lineage.has(result.id, source.id):
                return
            if self._is_squash(result, source):
                lineage.squashes.append(Squash(source.id, result.id))
                return

    def _is_squash(self, result: Commit, source: Commit) -> bool:
        before = result.parents[0]
        holders = (before, self._target) if self._is_early(result) else (before,)
        return not self._lineage.has(source.id, result.id) and any(
            self._merged(source.id, before, holder) == result.tree for holder in holders
        )

    def _is_early(self, result: Commit) -> bool:
        """Whether the target has got the head's first commits by another way, and only later."""
        return not all(self._lineage.has(result.parents[0], fork) for fork in self._forks)

    def _is_squash_of_forks(self, result: Commit) -> bool:
        earlier = Lineage(self._git, self._lineage.squashes)
        for fork in self._forks:
            SquashSearch(self._git, earlier, self._proofs, fork, result.id).run(())
        return any(squash.result == result.id for squash in earlier.squashes)

    def _sources_of(self, result: Commit) -> list[str]:
        return [squash.source for squash in self._lineage.squashes if squash.result == result.id]

    def _merged(self, source: str, into: str, holder: str) -> str | None:
        """The tree of a merge that brings what the source has and the holder lacks."""
        lineage = self._lineage
        key = (into, source, holder, *lineage.squashes)
        if key not in self._proofs:
            is_gits_own = holder == into and not lineage.squashes
            base = None if is_gits_own else lineage.base(source, holder)
            self._proofs[key] = merge_trees(self._git, into, source, base).tree
        return self._proofs[key]

    def _likely_sources(
        self, result: Commit, edits: dict[str, Edit], latest_first: bool = False
    ) -> Iterator[Commit]:
        """First those that have the very same files, as long as that is enough."""
        held = self._lineage.reach(result.parents[0])
        own = list_commits(self._git, self._own[-1].id, "--not", *held, *self._held)
        seen, alike = dict[str, str](), []
        for commit in own:
            seen |= {path: edit.blob for path, edit in self._own_edits[commit.id].items()}
            if all(seen.get(path) == edit.blob for path, edit in edits.items()):
                alike.append(commit)
        step = -1 if latest_first else 1
        yield from alike[::step]
        if self._may_be_merged(result, edits):
            yield from (each for each in own[::step] if each not in alike)

    def _may_be_merged(self, result: Commit, edits: dict[str, Edit]) -> bool:
        """Whether it can be our lines or our rename, on top of someone else's change."""
        if lines := self._net_lines(result.id):
            return lines.keys() <= self._own_lines
        is_rename = any(edit.status == "D" for edit in edits.values())
        return is_rename or bool(changed_lines(self._git, [result.id]))

    def _reverts(self, commit: Commit, result: Commit) -> bool:
        """Whether this commit leaves nothing of what the squash had brought."""
        brought, lines = self._net_lines(result.id), self._net_lines(commit.id)
        if brought and not any(lines.get(line, 0) * count < 0 for line, count in brought.items()):
            return False
        if not self._lineage.contains(commit.id, result.id):
            return False
        git = self._git
        return removes(git, self._proofs, commit, result) and not moves(git, commit, result)

    def _withdraw(self, result: Commit) -> None:
        """Later squashes stood for all before them, so they no longer hold either."""
        lineage, source = self._lineage, self._sources_of(result)[0]
        lineage.squashes = [s for s in lineage.squashes if not lineage.contains(s.source, source)]

    @cached_property
    def _own_edits(self) -> dict[str, dict[str, Edit]]:
        return self._read_edits(self._own_changes)

    @cached_property
    def _own_changes(self) -> list[str]:
        """A rewritten commit also has what sets it apart from the one that it replaced."""
        lineage, own = self._lineage, [commit.id for commit in self._own]
        unmerged = (s for s in lineage.squashes if not lineage.contains(self._target, s.result))
        if not (replaced := [s for s in unmerged if lineage.has(own[-1], s.result)]):
            return own
        earlier = list_commits(self._git, *(s.source for s in replaced), "--not", *self._held)
        return [*own, *(each.id for each in earlier), *(f"{s.result} {s.source}" for s in replaced)]

    @cached_property
    def _own_lines(self) -> set[bytes]:
        paths = {path for edits in self._own_edits.values() for path in edits}
        lines = changed_lines(self._git, self._own_changes, paths)
        return {line[1:].removesuffix(b"\r") for line in lines}

    def _read_edits(self, changes: list[str]) -> dict[str, dict[str, Edit]]:
        """Read each commit's edits.

        A merge has only those of its own, which neither of its parents had.
        """
        edits: dict[str, dict[str, Edit]] = {change.split()[0]: {} for change in changes}
        options = ("-c", "--root", "--raw", "-z")
        fields = iter(
            self._git.paths(*DIFF, *options, stdin=one_per_line(changes)) if edits else ()
        )
        current: dict[str, Edit] = {}
        for field in fields:
            if field.startswith(":"):
                *_, blob, status = field.split(" ")
                current[next(fields)] = Edit(status, blob)
            else:
                current = edits[field]
        return edits
