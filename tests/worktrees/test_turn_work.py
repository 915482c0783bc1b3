"""Only what a checkpoint shows to be a turn's is committed or pushed without a person."""

from autosteer.worktrees.checkpoints.turn_work import changed_by_no_turn
from tests.support.repos import write


def test_a_file_is_a_person_s_until_a_checkpoint_shows_that_a_turn_changed_it(bench):
    id, path = bench.new(bench.add()[0], "task")
    checkpoints, both = bench.worktrees.checkpoints, ["mine", "its"]
    write(path, {"mine": "1"})
    assert changed_by_no_turn(checkpoints, id, both) == {"mine", "its"}
    with bench.turn(id):
        write(path, {"its": "1"})
        assert changed_by_no_turn(checkpoints, id, both) == {"mine", "its"}
    assert changed_by_no_turn(checkpoints, id, both) == {"mine"}
