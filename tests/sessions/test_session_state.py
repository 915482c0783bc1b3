"""A session's record and turns, with no process."""

import importlib
import inspect
import pkgutil
from typing import get_type_hints

import pytest
from pydantic import ValidationError

import autosteer.sessions
from autosteer.agents.facts import ChatFacts, FactChanges
from autosteer.agents.requests import Answer, Request
from autosteer.sessions.model import Changes, SessionRecord
from autosteer.system.errors import disk_full
from tests.support.lone_state import LoneState


@pytest.fixture
def lone(tmp_path):
    return LoneState(tmp_path)


@pytest.mark.parametrize(("changes", "model"), [(Changes, SessionRecord), (FactChanges, ChatFacts)])
def test_the_types_of_changes_are_those_of_the_fields(changes, model):
    assert get_type_hints(changes).items() <= get_type_hints(model).items()


@pytest.mark.parametrize("wrong", [{"nmae": "a"}, {"mode": "reckless"}, {"unsent": "a prompt"}])
def test_a_wrong_change_is_refused_whole(lone, wrong):
    before = lone.state.record
    for change in (lone.state.update, lone.state.store):
        with pytest.raises(ValidationError):
            change(notice="kept?", **wrong)
    assert (lone.state.record, lone.saved) == (before, [])


def test_with_a_full_disk_news_is_still_shown_but_a_persons_change_is_refused(lone):
    lone.refusal = disk_full()
    lone.state.update("busy")
    with pytest.raises(type(lone.refusal)):
        lone.state.store(name="Renamed")
    assert (lone.state.info.state, lone.state.info.name) == ("busy", "Agent")
    lone.refusal = None
    lone.state.update(notice="Later")
    assert lone.saved[-1].state == "busy"


def test_a_deleted_session_is_never_stored_again(lone):
    lone.state.deleted = True
    lone.state.update(notice="From a slow hook")
    assert lone.saved == []


def test_a_turn_spans_its_requests_and_the_prompts_that_steer_it(lone):
    state = lone.state
    state.update("starting")
    state.update("idle")
    assert lone.turns == []
    state.update("busy")
    state.open_request(Request(id="a", kind="permission", text="ls"), lambda _: None)
    state.answer("a", Answer(decision="allow"))
    state.begin_turn()
    state.come_to_rest("done")
    state.come_to_rest("done")
    assert lone.turns == ["started", "done"]


@pytest.mark.parametrize(
    ("end", "outcome"), [("idle", "stopped"), ("exited", "stopped"), ("error", "failed")]
)
def test_a_turn_ends_with_its_process_and_inherits_no_outcome(lone, end, outcome):
    lone.state.update("busy")
    lone.state.come_to_rest("done")
    lone.state.update("busy")
    lone.state.update(end)
    assert lone.turns == ["started", "done", "started", outcome]


def test_no_class_of_a_session_has_more_than_one_of_ours_above_it():
    package, depths = autosteer.sessions, {}
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for name, each in inspect.getmembers(importlib.import_module(found.name), inspect.isclass):
            ours = [base for base in each.__mro__ if base.__module__.startswith(package.__name__)]
            depths[name] = len(ours) - 1
    assert (depths["Session"], max(depths.values())) == (0, 1)
