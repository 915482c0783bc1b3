"""Seeded pairs of commands, sent to one session at the same moment."""

import itertools
import os
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from autosteer.sessions.model import SessionRecord
from autosteer.system.errors import Problem
from tests.support.agents import prepare_claude, show
from tests.support.waiting import until

SEEDS = range(int(os.environ.get("AUTOSTEER_TEST_RACES", 2)))
PAIRS = 10
COMMANDS = ("send", "rename", "interrupt", "close", "reopen", "switch", "rewind", "start")
HANG_SECONDS = 60


class Race:
    def __init__(self, app):
        self.app = app
        self.id = app.wait(app.chat("first"))["id"]
        self.worktree_id = show(app, self.id)["worktree_id"]

    def run(self, command, word):
        """Whether it was carried out. A refusal must have a cause."""
        app, id = self.app, self.id
        try:
            match command:
                case "send":
                    app.call("chat.send", id=id, text=word)
                case "rename":
                    app.call("session.rename", id=id, name=word)
                case "rewind":
                    app.call("step.undo", step_id=self.last_step, rewind=True, reach="since")
                case _:
                    app.call(f"session.{command}", id=id, confirmed=True)
        except Problem as problem:
            assert problem.code != "internal", problem
            return False
        return True

    def prepare(self, word):
        """An open chat at rest, after a turn that it took."""
        app, id = self.app, self.id
        if app.call("session.reopen", id=id)["kind"] == "terminal":
            app.call("session.switch", id=id, confirmed=True)
        app.wait(id)
        assert app.say(id, word)["last_message"] == f"echo: {word}"
        self.last_step = app.call("step.last", session_id=id)["id"]

    def stored(self, sql):
        with closing(sqlite3.connect(self.app.home.database)) as database:
            return [row[0] for row in database.execute(sql, (self.id,))]

    def check(self, done):
        """`done` has the word of each command that was carried out."""
        app, id = self.app, self.id
        is_listed = [session["id"] for session in app.call("session.list")] == [id]
        shown = app.wait(id) if is_listed else None
        [data] = self.stored("SELECT data FROM sessions WHERE id = ?")
        record = SessionRecord.model_validate_json(data)
        assert record.closed != is_listed
        if "reopen" not in done:
            assert record.closed == ("close" in done)
        assert record.kind == ("terminal" if len(done.get("switch", [])) == 1 else "chat")
        assert record.name in done.get("rename", [record.name])
        prompts = self.stored("SELECT text FROM items WHERE session_id = ? AND kind = 'prompt'")
        assert all(prompts.count(word) == 1 for word in done.get("send", []))
        if shown:
            assert (shown["name"], shown["kind"], shown["error"]) == (
                record.name,
                record.kind,
                None,
            )
        pids = [shown["pid"]] if shown and shown["pid"] else []
        until(lambda: self.stored("SELECT pid FROM runs WHERE session_id = ?") == pids)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.in_ci(0)
def test_two_commands_at_once_lose_nothing_and_leave_one_truth(app, seed):
    prepare_claude(app)
    pairs = list(itertools.combinations_with_replacement(COMMANDS, 2))
    chance, race = random.Random(seed), Race(app)
    with ThreadPoolExecutor(2) as pool:
        for number, pair in enumerate(chance.sample(pairs, PAIRS)):
            print(number, *pair)
            race.prepare(f"before{number}")
            words = [(name, f"{name}{number}-{n}") for n, name in enumerate(chance.sample(pair, 2))]
            sent = [pool.submit(race.run, *each) for each in words]
            done = {}
            for (name, word), future in zip(words, sent, strict=True):
                if future.result(HANG_SECONDS):
                    done.setdefault(name, []).append(word)
            race.check(done)
