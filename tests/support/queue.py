"""Queueing tasks and following them, through the API."""

import json

from tests.support.dialects.claude import write
from tests.support.waiting import until

PRICED = "claude-sonnet-4-5"  # $3 for a million tokens of input


def add(app, prompt, **options):
    [task] = app.call("task.add", project_id=app.project()["id"], prompt=prompt, **options)
    return task["id"]


def add_writing(app, name, then="", **options):
    """A task for Claude that writes a file of that name."""
    return add(app, f"Write {name}\n{write(name, name)} {then}", mode="acceptEdits", **options)


def show(app, id):
    return app.call("task.show", id=id)


def standing(app, id):
    task = show(app, id)
    return task["stage"], task["reason"]


def at_rest(app, *ids):
    waited = app.call("task.wait", ids=ids, timeout=60)
    assert waited["reached"], waited["tasks"]
    return waited["tasks"]


def reach(app, id, stage, reason=None):
    until(lambda: standing(app, id) == (stage, reason))
    return show(app, id)


def set_slots(app, count):
    app.call("config.set", key="tasks.maxRunning", value=count)


def costing(dollars):
    return f"%%usage {json.dumps({'input': round(dollars / 3 * 1e6), 'output': 0})}"


def times_said(request, text):
    """How often a request of a model holds this text."""
    return json.dumps(request).count(text)
