import random

from autosteer.worktrees.review.review import Discard
from tests.support.repos import commit, git, write
from tests.support.trees import contents


def test_files_in_lfs_stay_whole_through_every_operation(bench):
    project, repo = bench.add({".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n"})
    git(repo, "lfs", "install", "--local")
    old, new = (b"\0" + random.Random(seed).randbytes(5000) for seed in (1, 2))
    commit(repo, {"logo.png": old})
    bench.trust_all(project)
    (worktree, path), (_, rival) = bench.new(project, "feat/x"), bench.new(project, "rival")
    parts, logo = bench.worktrees, path / "logo.png"
    assert logo.read_bytes() == old and not bench.changes(worktree)

    turn = parts.checkpoints.begin_turn(worktree, "session")
    write(path, {"logo.png": new})
    undone = parts.checkpoints.revert(turn.id, "since")
    assert logo.read_bytes() == old
    parts.checkpoints.revert(undone.id, "step")

    diff = bench.diff(worktree, "logo.png")
    assert len(diff.old_image) == len(diff.new_image) > 5000
    wanted = Discard(worktree_id=worktree, path="logo.png", digest=diff.digest)
    discarded = parts.review.discard(wanted, bench.env)
    assert logo.read_bytes() == old
    parts.checkpoints.revert(discarded.id, "step")

    write(rival, {"logo.png": b"\0other"})
    parts.refresh()
    assert [each.files for each in parts.conflicts.collisions(project)] == [["logo.png"]]
    before = contents(path)
    parts.trash.put(worktree, [], None)
    parts.trash.restore(worktree, bench.env)
    assert contents(path) == before

    parts.review.commit(worktree, "New logo", True, bench.env)
    parts.merger.merge(worktree, "squash", bench.env)
    assert (repo / "logo.png").read_bytes() == new
    assert git(repo, "show", "main:logo.png").startswith("version ")
