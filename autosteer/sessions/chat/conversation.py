"""A chat's items in the store. They are committed before they are published."""

import sqlite3
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile

from pydantic import TypeAdapter

from autosteer.agents.items import Append, Item, PromptItem, Update, cut_short, is_notice
from autosteer.events.bus import Bus
from autosteer.sessions.chat.clipping import CLIP_CHARACTERS, clip
from autosteer.sessions.model import ItemsChanged, ItemsRemoved
from autosteer.store.database import Database
from autosteer.system.errors import Problem

PAGE_ITEMS = 60
LONG_PAGE_ITEMS = 1_000
_END = 1 << 62
_SLICE = 200
_REMOVED_AT_ONCE = 100


@cache
def _items() -> TypeAdapter[Item]:
    return TypeAdapter(Item)


def _item(row: sqlite3.Row) -> Item:
    stored = {name: row[name] for name in ("text", "position", "revision")}
    return _items().validate_json(row["data"]).model_copy(update=stored)


class Conversation:
    def __init__(self, session_id: str, database: Database, bus: Bus) -> None:
        self.session_id = session_id
        self._database = database
        self._bus = bus

    def find(self, id: str) -> Item | None:
        return next(iter(self._select("id = ?", id)), None)

    def get(self, id: str) -> Item:
        if item := self.find(id):
            return item
        raise Problem("That message is no longer in the conversation.", code="not_found")

    def page(self, before: int | None = None, *, long: bool = False) -> tuple[list[Item], bool]:
        """The items just before a position, clipped, and whether there are older ones."""
        size = LONG_PAGE_ITEMS if long else PAGE_ITEMS
        rows = self._database.read(
            "SELECT position, revision, data, "
            "CASE WHEN open THEN text ELSE substr(text, 1, ?) END AS text FROM items "
            "WHERE session_id = ? AND position < ? ORDER BY position DESC LIMIT ?",
            (CLIP_CHARACTERS + 1, self.session_id, before or _END, size + 1),
        )
        return [clip(_item(row)) for row in reversed(rows[:size])], len(rows) > size

    def all(self, after: int = 0) -> Iterator[Item]:
        while items := self._select(f"position > ? ORDER BY position LIMIT {_SLICE}", after):
            yield from items
            after = items[-1].position

    def backwards(self, before: int | None = None) -> Iterator[Item]:
        condition = f"position < ? ORDER BY position DESC LIMIT {PAGE_ITEMS}"
        while items := self._select(condition, before or _END):
            yield from items
            before = items[-1].position

    def landmarks(self) -> list[Item]:
        """Return its prompts and notices, the newest first."""
        return self._select("kind IN ('prompt', 'notice') ORDER BY position DESC")

    def last_unsent(self) -> list[PromptItem]:
        """Return the prompts since the last one that the agent took, the oldest first."""
        prompts = (item for item in self.landmarks() if isinstance(item, PromptItem))
        return list(takewhile(lambda prompt: prompt.status == "unsent", prompts))[::-1]

    def owed(self, own_text: str) -> list[PromptItem]:
        """Return the last unsent prompts, but for those that were stopped and then written past.

        A prompt with `own_text` is ours, so it replaces none.
        """
        unsent = self.last_unsent()
        newest = max((each.at for each in unsent if each.text != own_text), default=0)
        stops = (item.at for item in self.landmarks() if is_notice(item, "stopped"))
        stopped_at = max((at for at in stops if at < newest), default=0)
        return [each for each in unsent if each.at > stopped_at]

    def was_cut_short_under(self, queued: PromptItem) -> bool:
        """Whether this prompt was queued behind the last turn, and that turn did not finish."""
        ends: list[float] = []
        stopped = cut_off = False
        for item in self.backwards():
            if isinstance(item, PromptItem) and item.status == "sent":
                was_running = all(at > queued.at for at in ends)
                return was_running and (stopped or (cut_off and not ends))
            if item.kind == "turn":
                ends.append(item.at)
            if item.at > queued.at:
                stopped |= is_notice(item, "stopped")
                cut_off |= is_notice(item, "cut_off")
        return False

    def unfinished(self) -> list[Item]:
        return self._select("open")

    def save(self, updates: list[Update], *, durable: bool = False) -> None:
        if updates:
            with self._database.write(durable=durable) as db:
                saved = [self._write(db, update) for update in updates]
            self._bus.publish(ItemsChanged(self.session_id, [each for each in saved if each]))

    def copy_from(self, other: "Conversation", before: int | None) -> None:
        """Its finished items before a position, in slices so that other chats can write too."""
        items = takewhile(lambda item: item.position < (before or _END), other.all())
        while batch := list(islice(items, _SLICE)):
            self.save([item for item in batch if not cut_short(item)])

    def move_to_end(self, item: Item) -> None:
        with self._database.write() as db:
            place = (self.session_id, item.id)
            old = db.execute(
                "DELETE FROM items WHERE session_id = ? AND id = ? RETURNING revision", place
            ).fetchall()
            moved = self._put(db, item, old[0][0] + 1 if old else 1)
        self._bus.publish(ItemsChanged(self.session_id, [moved]))

    def remove(self, first: int, last: int = _END) -> None:
        """From the end, in slices so that other chats can write too."""
        removed: list[str] = []
        newest = (
            "SELECT position, id FROM items WHERE session_id = ? AND position BETWEEN ? AND ? "
            f"ORDER BY position DESC LIMIT {_REMOVED_AT_ONCE}"
        )
        try:
            while rows := self._database.read(newest, (self.session_id, first, last)):
                with self._database.write() as db:
                    db.executemany("DELETE FROM items WHERE position = ?", [r[:1] for r in rows])
                removed += [row["id"] for row in rows]
        finally:
            self._bus.publish(ItemsRemoved(self.session_id, removed))

    def _select(self, condition: str, *values: object) -> list[Item]:
        sql = f"SELECT * FROM items WHERE session_id = ? AND {condition}"
        return [_item(row) for row in self._database.read(sql, (self.session_id, *values))]

    def _write(self, db: sqlite3.Connection, update: Update) -> Update | None:
        if not isinstance(update, Append):
            return self._put(db, update)
        rows = db.execute(
            "UPDATE items SET text = text || ?, revision = revision + 1 "
            "WHERE session_id = ? AND id = ? AND open RETURNING revision",
            (update.text, self.session_id, update.id),
        ).fetchall()
        return Append(update.id, update.text, rows[0][0]) if rows else None

    def _put(self, db: sqlite3.Connection, item: Item, first_revision: int = 1) -> Item:
        data = item.model_dump_json(exclude={"text", "position", "revision"})
        is_open = cut_short(item) is not None
        [(position, revision)] = db.execute(
            "INSERT INTO items (session_id, id, kind, open, revision, data, text) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (session_id, id) DO UPDATE SET "
            "open = excluded.open, data = excluded.data, text = excluded.text, "
            "revision = revision + 1 RETURNING position, revision",
            (self.session_id, item.id, item.kind, is_open, first_revision, data, item.text),
        ).fetchall()
        return clip(item.model_copy(update={"position": position, "revision": revision}))


class Draft:
    """Updates that will be saved in one commit."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._updates: list[Update] = []
        self._items: dict[str, Item] = {}

    def __len__(self) -> int:
        return len(self._updates)

    def find(self, id: str) -> Item | None:
        return self._items.get(id) or self._conversation.find(id)

    def add(self, update: Update) -> None:
        last = self._updates[-1] if self._updates else None
        if not isinstance(update, Append):
            self._items[update.id] = update
        elif isinstance(last, Append) and last.id == update.id:
            update = Append(update.id, self._updates.pop().text + update.text)
        self._updates.append(update)

    def commit(self) -> None:
        updates, self._updates, self._items = self._updates, [], {}
        self._conversation.save(updates)
