import json
import sqlite3
from contextlib import closing

from autosteer.agents.journals import Place, read_journal

TABLES = """
    CREATE TABLE session (id, directory, parent_id, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data);
"""


def test_an_opencode_run_takes_only_a_conversation_that_its_screen_shows(tmp_path):
    def found(screen, known=None, taken=()):
        env = {"XDG_DATA_HOME": str(tmp_path)}
        journal = read_journal("opencode", Place(0, tmp_path, env, known, 1, {*taken}, screen))
        return journal and (journal.conversation_id, journal.message)

    assert found("The walrus") is None  # It has no database yet.
    (tmp_path / "opencode").mkdir()
    with closing(sqlite3.connect(tmp_path / "opencode/opencode.db")) as db, db:
        db.executescript(TABLES)
        for id, text in {"a": "The **walrus**", "b": "The narwhal"}.items():
            part = json.dumps({"type": "text", "text": text})
            db.execute("INSERT INTO session VALUES (?, ?, NULL, 2000)", (id, str(tmp_path)))
            db.execute("INSERT INTO message VALUES (?, ?, 0, ?)", (id, id, '{"role": "assistant"}'))
            db.execute("INSERT INTO part VALUES (?, ?, ?)", (id, id, part))

    assert found("┃ The\n┃ walrus") == ("a", "The **walrus**")
    assert found("The narwhal", known="a") == ("b", "The narwhal")
    assert found("Neither", known="b") == ("b", "The narwhal")
    assert found("Neither") is found("The walrus", taken="a") is None


def test_an_opencode_run_is_not_misled_by_another_in_its_folder(tmp_path):
    def found(screen, known=None):
        env = {"XDG_DATA_HOME": str(tmp_path)}
        journal = read_journal("opencode", Place(0, tmp_path, env, known, 1, frozenset(), screen))
        return journal and journal.conversation_id

    said = {
        "old": (0, "Review the changes in this branch for typos"),
        "own": (2000, "Review the changes in this branch for speed"),
        "alike": (3000, "Review the changes in this branch for safety"),
        "short": (4000, "hi"),
    }
    (tmp_path / "opencode").mkdir()
    with closing(sqlite3.connect(tmp_path / "opencode/opencode.db")) as db, db:
        db.executescript(TABLES)
        for id, (at, text) in said.items():
            part = json.dumps({"type": "text", "text": text})
            db.execute("INSERT INTO session VALUES (?, ?, NULL, ?)", (id, str(tmp_path), at))
            db.execute("INSERT INTO message VALUES (?, ?, 0, ?)", (id, id, '{"role": "user"}'))
            db.execute("INSERT INTO part VALUES (?, ?, ?)", (id, id, part))

    assert found(f"┃ {said['own'][1]}") == "own"
    assert found(f"┃ {said['own'][1]}", known="old") == "own"
    assert found("┃ hi\n") == "short"
    assert found("┃ Ask anything…\n history") is None
    assert found("┃ Review the changes in this") is None
    assert found(f"┃ {said['old'][1]}", known="old") is None
