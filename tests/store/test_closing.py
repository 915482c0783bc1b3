import pytest

from autosteer.store.database import Database
from autosteer.system.errors import Problem


def test_a_write_after_closing_is_refused_as_the_page_retries_it(tmp_path):
    database = Database(tmp_path / "store.db")
    database.close()
    with pytest.raises(Problem, match="stopping") as refusal, database.write():
        pass
    assert refusal.value.code == "offline"
