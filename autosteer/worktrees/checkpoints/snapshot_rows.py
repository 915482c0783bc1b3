"""Snapshots in the database. Their long lists are stored in parts that steps share."""

import hashlib
import json
import sqlite3
import zlib
from collections import defaultdict

from autosteer.git.snapshots import Snapshot
from autosteer.store.database import Database

MAX_INLINE_ENTRIES = 50
PARTS = 64
DIGEST_CHARACTERS = 16


def store_snapshot(connection: sqlite3.Connection, snapshot: Snapshot) -> str:
    """Returns the text for its row: its own JSON, or its tree and the digests of its parts."""
    lists = {name: getattr(snapshot, name) for name in Snapshot._fields[1:]}
    if sum(map(len, lists.values())) <= MAX_INLINE_ENTRIES:
        return json.dumps(snapshot)
    # A path is always in the same part, so that a new file changes only one.
    parts: defaultdict[int, list[tuple[str, str, int]]] = defaultdict(list)
    for name, paths in lists.items():
        for path in paths:
            number = zlib.crc32(path.encode(errors="surrogateescape")) % PARTS
            parts[number].append((name, path, paths[path] if name == "permissions" else 0))
    texts = (json.dumps(sorted(part)).encode() for part in parts.values())
    named = {hashlib.sha256(text).hexdigest()[:DIGEST_CHARACTERS]: text for text in texts}
    rows = [(digest, zlib.compress(text, 1)) for digest, text in named.items()]
    connection.executemany("INSERT OR IGNORE INTO snapshot_parts VALUES (?, ?)", rows)
    return json.dumps([snapshot.tree, list(named)], separators=(",", ":"))


def load_snapshot(database: Database, text: str) -> Snapshot:
    tree, *fields = json.loads(text)
    if len(fields) > 1:
        return Snapshot(tree, *fields)
    snapshot = Snapshot(tree, {}, [], [], [])
    sql = "SELECT part FROM snapshot_parts WHERE digest IN (SELECT value FROM json_each(?, '$[1]'))"
    for (part,) in database.read(sql, (text,)):
        for name, path, mode in json.loads(zlib.decompress(part)):
            if name == "permissions":
                snapshot.permissions[path] = mode
            else:
                getattr(snapshot, name).append(path)
    return snapshot


def drop_unused_parts(database: Database) -> None:
    used = "SELECT value FROM steps, json_each({0}, '$[1]') WHERE json_array_length({0}) = 2"
    both = " UNION ".join(used.format(side) for side in ("before", "after"))
    database.execute(f"DELETE FROM snapshot_parts WHERE digest NOT IN ({both})")
