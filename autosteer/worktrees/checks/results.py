"""The results of checks. Each belongs to one tree, and to all else that it depended on."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path

from autosteer.config.schema import Config
from autosteer.git.loose import fingerprints
from autosteer.store.database import Database
from autosteer.worktrees.model import Check
from autosteer.worktrees.scripts import Script, command_of

STEPS: dict[Script, str] = {
    "project.setupCommand": "The set-up command",
    "project.checkCommand": "The check",
}
RESULTS_KEPT = 500


def key_of(tree: str, config: Config, source: Path, copied: Sequence[str], confined: bool) -> str:
    """`copied` are the ignored files that the checkout gets from `source`."""
    commands = [command_of(config, step) for step in STEPS]
    bounds = confined and ("confined", config.project.sandbox_network)
    inputs = (tree, commands, sorted(fingerprints(source, copied).items()), bounds)
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()


class Results:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, project_id: str, key: str) -> Check | None:
        sql = "SELECT result FROM checks WHERE project_id = ? AND key = ?"
        rows = self._database.read(sql, (project_id, key))
        return Check.model_validate_json(rows[0][0]) if rows else None

    def output(self, project_id: str, key: str) -> str | None:
        """Return what it printed, with its escape codes, if that is still kept."""
        sql = "SELECT output FROM checks WHERE project_id = ? AND key = ?"
        return next((row[0] for row in self._database.read(sql, (project_id, key))), None)

    def save(self, project_id: str, result: Check, output: str) -> None:
        row = (project_id, result.key, time.time(), result.model_dump_json(), output)
        with self._database.write() as connection:
            connection.execute("REPLACE INTO checks VALUES (?, ?, ?, ?, ?)", row)
            connection.execute(
                "DELETE FROM checks WHERE rowid IN"
                " (SELECT rowid FROM checks ORDER BY at DESC LIMIT -1 OFFSET ?)"
                " AND key NOT IN (SELECT ifnull(json_extract(notes, '$.check.key'), '')"
                " FROM worktree_notes)",
                (RESULTS_KEPT,),
            )
