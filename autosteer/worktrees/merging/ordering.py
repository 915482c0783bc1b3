"""The order in which worktrees are merged, so that predicted conflicts keep out the fewest."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from autosteer.worktrees.catalog.catalog import Entry


def stacked_among(entries: Sequence[Entry]) -> dict[str, str]:
    """Return, for each worktree that is stacked on another of these, the id of that one."""
    by_branch = {(each.record.project_id, each.record.branch): each.record.id for each in entries}
    bases: dict[str, str] = {}
    for entry in (each for each in entries if each.position.parent_is_task):
        base = lowest = by_branch.get((entry.record.project_id, entry.position.parent))
        while lowest in bases:
            lowest = bases[lowest]
        if base and lowest != entry.record.id:  # Renamed branches can form a ring.
            bases[entry.record.id] = base
    return bases


def in_order(
    ids: Sequence[str], bases: Mapping[str, str], rivals: Mapping[str, Collection[str]]
) -> list[str]:
    """Keep the given order, but put each after its base, and those that will conflict last.

    `rivals` has those that each conflicts with. One that conflicts with its parent is its own.
    """

    def stack(id: str) -> Iterator[str]:
        if id in bases:
            yield from stack(bases[id])
        yield id

    def lost_with(losers: Collection[str], among: Sequence[str]) -> list[str]:
        return [id for id in among if any(each in losers for each in stack(id))]

    ordered = list(dict.fromkeys(each for id in ids for each in stack(id)))
    last = lost_with({id for id in ids if id in rivals.get(id, ())}, ordered)
    while True:
        left = [id for id in ordered if id not in last]
        beaten = {id: lost_with(set(rivals.get(id, ())) - {*stack(id)}, left) for id in left}
        if not (contested := [id for id in left if beaten[id]]):
            return [*left, *(id for id in ordered if id in last)]
        # The one that keeps out the fewest, less those that need it, goes in.
        last += beaten[min(contested, key=lambda id: len(beaten[id]) - len(lost_with([id], left)))]
