"""Twenty tasks go from a list to merged, sandboxed, through two crashes."""

import json
import re
from collections import Counter
from functools import partial

import pytest

from tests.support.peer_formats import format_of
from tests.support.queue import PRICED, add, at_rest, costing, set_slots
from tests.support.repos import commit, git
from tests.support.sandboxed import runs, unprivileged
from tests.support.waiting import until

CHECK = "! ls broken-* 2>/dev/null"
MARK = re.compile(r"WORK:(\w+)")
STACKS = {"b": "a", "c": "b", "e": "d"}  # each on the one that it names
PLAIN = [f"plain{n}" for n in range(9)]


def model_for(app, agent_id, request):
    """It does what its conversation asks for, so it also knows how to continue."""
    said = json.dumps(request)
    if not (found := MARK.search(said)):
        return None
    name, is_fixing = found[1], "In a clean checkout" in said
    command = f"echo {name} > {name}"
    if name == "hopeless" or (name.startswith("mends") and not is_fixing):
        command += f"; touch broken-{name}"
    elif name.startswith("mends"):
        command += f"; unlink broken-{name}"
    elif name in STACKS:
        command = f"cat {STACKS[name]} > {name} && echo {name} >> {name}"
    elif name == "escapes":
        command += f"; echo oops > {app.repo}/README.md"
    if name == "costly":
        return f"{costing(2)} {runs(agent_id, command)} %%gate never"
    return f"{runs(agent_id, command)} %%text Done with {name}."


def queue_all(app):
    def queued(name, **options):
        return add(app, f"Task {name}\nWORK:{name}", mode="sandboxed", fix=3, **options)

    plan = "\n".join(f"- [ ] Task {name}\n  WORK:{name}" for name in PLAIN)
    listed = app.json("task", "add", "--from", "-", "--mode", "sandboxed", "--fix", 2, input=plan)
    ids = {name: task["id"] for name, task in zip(PLAIN, listed, strict=True)}
    for n, name in enumerate(["a", "b", "c", "d", "e", "mends1", "mends2", "hopeless", "escapes"]):
        ids[name] = queued(name, chat=("codex", "claude")[n % 2], on=ids.get(STACKS.get(name)))
    ids["costly"] = queued("costly", model=PRICED, budget=1)
    ids["tried"] = queued("tried", attempts=["claude:sonnet", "claude:haiku", "codex"])
    return ids


def is_first_request(request, agent_id):
    """Whether the task's prompt is the last thing in it."""
    if agent_id == "claude":
        return bool(request.get("tools")) and bool(MARK.search(json.dumps(request["messages"][-1])))
    return bool(MARK.search(str(list(format_of(request).turns(request))[-1])))


@pytest.mark.timeout(400)
@pytest.mark.on_disk
def test_twenty_tasks(app):
    start = commit(app.repo, {"LICENSE": "MIT\n"})
    with unprivileged(app) as agents:
        for id, agent in agents.items():
            agent.api.direct = partial(model_for, app, id)
        set_slots(app, 4)
        app.call("config.set", key="project.checkCommand", value=CHECK)
        app.call("queue.pause")
        ids, most_at_once = queue_all(app), set()
        app.call("queue.resume")

        def has_finished(count):
            most_at_once.add(app.call("queue.show")["in_use"])
            tasks = (app.call("task.show", id=id) for id in ids.values())
            return sum(task["stage"] == "ready" for task in tasks) >= count

        for count in (3, 11):
            until(partial(has_finished, count), timeout=150)
            app.kill()
        until(lambda: app.call("task.wait", ids=[*ids.values()], timeout=30)["reached"], 200)
        tasks = dict(zip(ids, at_rest(app, *ids.values()), strict=True))

        asking = {name: task["reason"] for name, task in tasks.items() if task["stage"] != "ready"}
        assert asking == {"hopeless": "check", "costly": "budget"}
        assert len(tasks) == 20 and max(most_at_once) == 4
        ready = [a for name, task in tasks.items() if name not in asking for a in task["attempts"]]
        assert len(ready) == 20 and {attempt["check"] for attempt in ready} == {"passed"}
        assert not any(app.items(each["id"], "request") for each in app.call("session.list"))
        assert len(app.json("worktree", "list")) == 1 + 22

        firsts, heard = Counter(), set()
        for id, agent in agents.items():
            for request in agent.api.requests:
                marks = MARK.findall(json.dumps(request))
                assert len(marks) <= 1
                heard.update(marks)
                firsts.update(marks * is_first_request(request, id))
        # One that a crash caught on its way reaches the model with "Continue." after it.
        assert heard == set(ids) and firsts <= Counter([*ids, "tried", "tried"])
        assert git(app.repo, "rev-parse", "HEAD") == start
        assert git(app.repo, "status", "--porcelain") == ""

        app.cli("task", "keep", ids["tried"], tasks["tried"]["attempts"][2]["branch"], "--yes")
        app.cli("task", "merge", "--yes")
        stages = Counter(task["stage"] for task in app.json("task", "list"))
        assert stages == {"merged": 18, "needs_you": 2}
        assert set(git(app.repo, "ls-files").split()) == {"README.md", "LICENSE", *ids} - {*asking}
        assert (app.repo / "c").read_text().split() == ["a", "b", "c"]
        assert git(app.repo, "reflog", "main", "--format=%H").split()[1] == start
