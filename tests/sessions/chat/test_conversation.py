"""A chat's items in the store."""

from contextlib import closing, contextmanager

from autosteer.agents.items import TextItem
from autosteer.events.bus import Bus
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.model import ItemsRemoved
from autosteer.store.database import Database


class CountingDatabase(Database):
    """Notes how many items are left after each transaction."""

    left: list[int]

    @contextmanager
    def write(self, **options):
        with super().write(**options) as connection:
            yield connection
        self.left.append(self.read("SELECT count(*) FROM items")[0][0])


def test_many_items_are_removed_in_slices_between_which_other_sessions_can_save(tmp_path):
    bus, removed = Bus(), []
    bus.subscribe(ItemsRemoved, lambda event: removed.extend(event.ids))
    with closing(CountingDatabase(tmp_path / "db")) as database:
        database.left = []
        database.execute("INSERT INTO sessions VALUES ('a', 'p', 'w', 0, '{}')")
        conversation = Conversation("a", database, bus)
        conversation.save([TextItem(id=str(n), text="words", status="done") for n in range(1050)])

        conversation.remove(conversation.get("3").position)

        assert max(map(int.__sub__, database.left, database.left[1:])) <= 100
        assert [item.id for item in conversation.all()] == ["0", "1", "2"]
        assert sorted(map(int, removed)) == list(range(3, 1050))
