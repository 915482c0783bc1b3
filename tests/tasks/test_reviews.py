"""Another agent's review."""

import json
from pathlib import Path

import pytest

from autosteer.client.follow import follow
from autosteer.system.errors import Problem
from autosteer.tasks.findings import findings_in
from tests.support.dialects.claude import write as writing
from tests.support.queue import PRICED, add, at_rest, costing, reach, show
from tests.support.repos import write
from tests.support.trees import contents
from tests.support.waiting import until

FINDING = {"path": "a.py", "line": 2, "text": "It divides by zero."}
REPLY = f"%%text {json.dumps([FINDING])} %%end"


@pytest.mark.parametrize("reply", ["", "Looks good.", "None: []", "{}", '[{"path": "a"}]'])
def test_a_reply_that_is_no_list_of_findings_is_an_error(reply):
    with pytest.raises(Problem, match="could not be read as findings"):
        findings_in(reply, "Codex")
    assert findings_in("Nothing.\n```json\n[]\n```", "Codex") == []


def test_a_reviewer_changes_nothing_and_its_findings_are_sent_only_once_kept(app):
    made = app.json("worktree", "new", "task")
    path, place = Path(made["path"]), {"worktree_id": made["id"]}
    script = f"{writing(str(path / 'b.py'), 'mine')} {costing(0.3)} {REPLY}"
    write(path, {"a.py": f"one\ntwo\n{script}\n"})
    before = contents(path)
    assert app.json("worktree", "review", "task", "--with", "claude") == [FINDING]
    assert contents(path) == before and not app.json("session", "list")
    assert show(app, made["id"])["cost_usd"] > 0
    assert (
        "reading only" in app.cli("worktree", "review", "task", "--with", "gemini", code=1).stderr
    )

    [note] = app.call("comment.list", **place)
    assert (note["spot"]["suggested_by"], note["spot"]["quote"]) == ("Claude Code", " two")
    with pytest.raises(Problem):
        app.call("comment.send", **place, ids=[note["id"]])
    app.call("comment.save", comment={**note, "id": "kept"}, replaces=note["id"])
    app.wait(app.call("comment.send", **place, ids=["kept"])["id"])
    assert "a.py:2" in app.last_request()


def test_a_task_is_reviewed_once_for_each_tree(app):
    script = writing("a.py", f"one\ntwo\n{REPLY}\n").replace("%%text", "\\u0025\\u0025text")
    script = script.replace("%%end", "\\u0025\\u0025end")
    id = add(app, "Begin", mode="acceptEdits", review_with="claude")
    session = at_rest(app, id)[0]["attempts"][0]["session"]
    for prompt in (script, "Change nothing"):
        app.say(session, prompt)
        assert at_rest(app, id)[0]["stage"] == "ready"
    assert len(app.call("comment.list", worktree_id=id)) == 1
    assert "Change nothing" in app.last_request()


def under_review(app, script, **options):
    """A task whose turn has ended, and whose reviewer follows this script."""
    id = add(app, "Begin", review_with="claude", **options)
    [attempt] = at_rest(app, id)[0]["attempts"]
    write(attempt["path"], {"a.py": f"one\ntwo\n{script}\n"})
    app.say(attempt["session"], "Done")
    return id


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_a_review_ends_with_its_task_and_a_task_is_ready_without_a_cancelled_one(app, agent):
    id = under_review(app, "%%gate review")
    until(lambda: agent.api.gates.reached)
    app.call("task.cancel", id=id)
    reach(app, id, "cancelled")
    app.call("task.resume", id=id)
    until(lambda: len(agent.api.gates.reached) == 2)
    rows = follow(lambda: app.client, "/ws/app", only_new=False)
    job = next(r for r in rows if (r.get("kind"), r.get("state")) == ("review", "running"))
    app.call("job.cancel", id=job["id"])
    assert at_rest(app, id)[0]["stage"] == "ready"


def test_a_review_that_a_budget_stopped_goes_on_with_more(app):
    script = f"{costing(2)} {writing('b.py', 'mine')} {REPLY}"
    id = under_review(app, script, budget=1, model=PRICED)
    assert at_rest(app, id)[0]["reason"] == "budget"
    app.call("task.budget", id=id, add=50)
    assert at_rest(app, id)[0]["stage"] == "ready"
    assert len(app.call("comment.list", worktree_id=id)) == 1


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_codex_reviews_too(app, agent):
    made = app.json("worktree", "new", "task")
    write(made["path"], {"a.py": f"one\ntwo\n{REPLY}\n"})
    assert app.json("worktree", "review", "task", "--with", "codex") == [FINDING]
    assert app.call("task.show", id=made["id"])["attempts"][0]["cost_usd"] != 0
