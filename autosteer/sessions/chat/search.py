"""Full-text search over every conversation, closed ones included."""

import re
from itertools import chain, product

from autosteer.store.database import Database
from autosteer.system.model import Model

MOST_HITS = 100
_TRIGRAM = 3
_CONTEXT = 70


class Hit(Model):
    session: str
    name: str
    branch: str | None
    closed: bool
    item_id: str
    position: int
    snippet: str


def search(database: Database, text: str, project_ids: list[str]) -> list[Hit]:
    """Messages that have every word, in any case, newest first. No word is an operator."""
    words = text.replace("\0", " ").split()
    if not words:
        return []
    long = ['"{}"'.format(word.replace('"', '""')) for word in words if len(word) >= _TRIGRAM]
    short = [_spellings(word) for word in words if len(word) < _TRIGRAM]
    source = "search found" if long else "(SELECT position AS rowid, words FROM searchable) found"
    conditions = ["found.words MATCH ?"] if long else []
    has = "instr(lower(found.words), ?)"
    conditions += [f"({' OR '.join([has] * len(spellings))})" for spellings in short]
    conditions += [f"s.project_id IN ({', '.join('?' * len(project_ids))})"]
    rows = database.read(
        "SELECT s.id AS session, json_extract(s.data, '$.name') AS name, "
        "json_extract(s.data, '$.branch') AS branch, s.closed, i.id AS item_id, i.position, "
        f"found.words FROM {source} CROSS JOIN items i ON i.position = found.rowid "
        f"CROSS JOIN sessions s ON s.id = i.session_id WHERE {' AND '.join(conditions)} "
        f"ORDER BY found.rowid DESC LIMIT {MOST_HITS}",
        [*([" ".join(long)] if long else []), *chain(*short), *project_ids],
    )
    return [Hit(**row, snippet=_snippet(row["words"], words)) for row in rows]


def _spellings(word: str) -> list[str]:
    """SQLite lowers only ASCII, so other letters are looked for in both cases."""
    cases = ({c.lower()} if c.isascii() else {c, c.lower(), c.upper()} for c in word)
    return ["".join(letters) for letters in product(*cases)]


def _snippet(text: str, words: list[str]) -> str:
    found = re.search(re.escape(max(words, key=len)), text, re.I)
    start, end = found.span() if found else (0, 0)
    before, after = max(0, start - _CONTEXT), end + _CONTEXT
    return "…" * (before > 0) + " ".join(text[before:after].split()) + "…" * (after < len(text))
