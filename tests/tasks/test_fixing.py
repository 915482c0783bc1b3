"""A task is checked after its turn, and a failure goes back to its agent a few times."""

from pathlib import Path

from tests.support.dialects.claude import write
from tests.support.queue import add_writing, at_rest, reach, show
from tests.support.waiting import until


def set_check(app, command):
    app.call("config.set", key="project.checkCommand", value=command)


def test_a_failure_is_handed_back_until_it_is_mended_or_the_tries_are_used_up(app):
    # The scripted model does what the check's output tells it to.
    advice = app.folder / "advice"
    advice.write_text(f"{write('mended', 'yes')} %%end")
    set_check(app, f"test ! -e hopeless || exit 1; test -e mended || {{ cat {advice}; exit 1; }}")
    mends, hopeless = add_writing(app, "a", fix=2), add_writing(app, "hopeless", fix=2)
    stacked = add_writing(app, "b", on=hopeless)
    tasks = at_rest(app, mends, hopeless, stacked)
    assert [(task["stage"], task["status"]) for task in tasks] == [
        ("ready", ""),
        ("needs_you", "The check fails after 2 tries to fix it"),
        ("queued", "On Write hopeless"),
    ]
    attempts = [task["attempts"][0] for task in tasks[:2]]
    assert [(each["check"], each["fixes"]) for each in attempts] == [("passed", 1), ("failed", 2)]
    assert len(app.items(attempts[1]["session"], "prompt")) == 3

    branch = attempts[0]["branch"]
    assert app.json("worktree", "check", branch)["passed"]
    Path(attempts[0]["path"], "mended").rename(Path(attempts[0]["path"], "other"))
    assert app.json("task", "show", mends, cwd=app.folder)["attempts"][0]["check"] is None
    assert "%%tool Write" in app.json("worktree", "check", branch, code=1)["output"]


def test_no_check_runs_unasked_and_one_that_a_crash_cut_short_runs_again(app):
    mark = app.folder / "tried"
    set_check(app, f"test -e {mark} || {{ touch {mark}; sleep 600; }}")
    [unchecked] = at_rest(app, add_writing(app, "a"))
    assert unchecked["status"] == "Not checked" and not mark.exists()

    app.call("config.set", key="project.checkAfterTurn", value=True)
    id = add_writing(app, "b")
    until(mark.exists)
    assert show(app, id)["status"] == "Checking"
    app.kill()
    assert reach(app, id, "ready")["attempts"][0]["check"] == "passed"
