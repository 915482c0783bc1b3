"""What the page remembers. The web view keeps nothing of its own between launches."""

import json
from collections.abc import Mapping
from typing import Any

from autosteer.store.database import Database


class UiState:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self) -> dict[str, Any]:
        rows = self._database.read("SELECT key, value FROM ui_state")
        return {key: json.loads(value) for key, value in rows}

    def save(
        self, values: Mapping[str, object], over: Mapping[str, object] | None = None
    ) -> dict[str, Any]:
        """`over` says what a key's new value was typed over.

        Any other value there was typed in another window, so it stays and is returned.
        """
        others = {}
        with self._database.write() as db:
            for key, value in values.items():
                if over and key in over:
                    row = db.execute("SELECT value FROM ui_state WHERE key = ?", (key,)).fetchone()
                    if row and (stored := json.loads(row[0])) not in (over[key], value):
                        others[key] = stored
                        continue
                if value is None:
                    db.execute("DELETE FROM ui_state WHERE key = ?", (key,))
                else:
                    db.execute("REPLACE INTO ui_state VALUES (?, ?)", (key, json.dumps(value)))
        return others
