import pytest

from tests.moves import machine


@pytest.mark.timeout(300)
@pytest.mark.parametrize("seed", range(2))
def test_no_series_of_moves_loses_work_or_misreports_it(app, seed):
    assert machine.run(app, seed, moves=100)["read as merged"]
