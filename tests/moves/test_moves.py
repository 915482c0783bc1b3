import pytest

from tests.moves import machine


@pytest.mark.timeout(300)
def test_no_series_of_moves_loses_work_or_misreports_it(app):
    assert machine.run(app, 0, moves=100)["read as merged"]
