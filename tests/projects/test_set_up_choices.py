"""Saving the set-up makes the user's own only what the user changed."""

import json

import pytest

from tests.support.repos import commit
from tests.support.stand_ins import script

TEAM = {"setupCommand": "make deps", "checkCommand": "make verify"}


@pytest.fixture
def project(app):
    script(app.repo / "gradlew", "true")
    commit(app.repo, {"go.mod": "", ".ccmanager.json": json.dumps({"project": TEAM})})
    return {"project_id": app.project()["id"]}


def own(app):
    file = app.home.settings
    saved = json.loads(file.read_text()) if file.exists() else {}
    return saved.get("projects", {}).get(str(app.repo), {}).get("project", {})


def test_only_a_changed_field_is_saved_and_an_emptied_one_stays_empty(app, project):
    app.cli("project", "trust", "--yes")
    shown = app.call("project.propose", **project)["current"]
    app.call("project.setUp", **project, **shown | {"copy_files": [".env"]})
    assert own(app) == {"copyFiles": [".env"]}

    app.call("project.setUp", **project, check_command="")
    found = app.call("project.propose", **project)
    assert found["current"]["check_command"] == found["proposed"]["check_command"] == ""
    assert found["current"]["copy_files"] == [".env"]

    app.call("project.setUp", **project, check_command="make verify")
    assert own(app) == {"copyFiles": [".env"]}


def test_a_proposal_fills_only_the_gaps_even_before_trust(app, project):
    commit(app.repo, {".ccmanager.json": json.dumps({"project": {"checkCommand": "make verify"}})})
    assert app.json("project", "setup", "--yes")["check_command"] == "make verify"
    assert own(app) == {"setupCommand": "go mod download"}
    assert not app.call("project.list")[0]["trusted"]
