"""Tool calls that were stored before they had a category."""

import json
import sqlite3
from contextlib import closing

from autosteer.agents.claude.tools import CATEGORIES, category_of
from autosteer.events.bus import Bus
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.search import search
from autosteer.store.database import Database
from autosteer.store.migrate import migrate

NAMES = [*CATEGORIES, "mcp__shop__order"]
INPUT = {"text": 'é "😀" \\ \0', "number": 1.5e300}


def test_each_gets_the_category_of_a_new_call_and_is_still_searched(tmp_path):
    path = tmp_path / "db"
    with closing(sqlite3.connect(path)) as old:
        migrate(old, path, up_to=6)
        old.execute("""INSERT INTO sessions VALUES ('s', 'p', 'w', 0, '{"name": "Chat"}')""")
        for name in NAMES:
            call = {"id": name, "kind": "tool", "name": name, "summary": name, "status": "done"}
            row = (name, json.dumps(call | {"input": INPUT}))
            old.execute("INSERT INTO items VALUES (NULL, 's', ?, 'tool', 0, 1, ?, 'walrus')", row)
        old.commit()

    with closing(Database(path)) as database:
        conversation = Conversation("s", database, Bus())
        found = [(call.name, call.category, call.input) for call in conversation.all()]
        assert found == [(name, category_of(name), INPUT) for name in NAMES]
        conversation.save([conversation.get("Bash").model_copy(update={"text": "narwhal"})])
        assert [hit.item_id for hit in search(database, "narwhal", ["p"])] == ["Bash"]
        assert len(search(database, "walrus", ["p"])) == len(NAMES) - 1
