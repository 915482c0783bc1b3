"""With checks after turns, ready tasks are checked as they would be once merged."""

from autosteer.tasks.checking_ahead import TASKS_FOR_A_MOVE
from tests.support.queue import add_writing, at_rest, show
from tests.support.repos import commit
from tests.support.waiting import until


def test_a_few_are_checked_when_the_target_moves_and_one_whose_turn_ends(app):
    log, project_id = app.folder / "log", app.project()["id"]
    command = f"echo >> {log}; test $(ls | grep -c ^bad) != 2"
    app.call("config.set", key="project.checkCommand", value=command)
    app.call("config.set", key="project.checkAfterTurn", value=True)
    names = ["bad", *(f"task{number}" for number in range(TASKS_FOR_A_MOVE))]
    ids = [app.call("worktree.new", project_id=project_id, branch=name)["id"] for name in names]

    def worktrees():
        return {each["id"]: each for each in app.call("worktree.list", project_id=project_id)}

    def results():
        found = worktrees()
        return [(found[id]["merged_check"] or {}).get("result", {}).get("passed") for id in ids]

    for id, name in zip(ids, names, strict=True):
        commit(worktrees()[id]["path"], {name: "1"})
        app.call("worktree.check", worktree_id=id)
    late = add_writing(app, "late", then="%%gate late")
    until(lambda: "late" in app.api.gates.reached)
    ids.append(show(app, late)["attempts"][0]["worktree_id"])
    commit(app.repo, {"bad-too": "1"})
    app.api.gates.open()
    at_rest(app, late)
    until(lambda: len(log.read_text()) >= 2 * len(ids) - 1 and results()[-1], timeout=60)
    assert results() == [False, *[True] * (TASKS_FOR_A_MOVE - 1), None, True]
    failing = show(app, ids[0])
    assert failing["stage"] == "ready" and failing["status"].startswith("Fails once merged")
    assert failing["attempts"][0]["check"] == "passed"

    app.call("config.set", key="project.checkAfterTurn", value=False)
    runs = log.read_text()
    [outcome] = app.call("worktree.merge", worktree_ids=ids[-1:], confirmed=True)
    assert outcome["merged"] and log.read_text() == runs
    assert results()[0] is None  # That failure was with the target as it stood.
