import pytest

from tests.support.app import App


@pytest.fixture
def app(tmp_path):
    """Also fails the test if the server met a fault of its own."""
    running = App(tmp_path)
    yield running
    running.close()
    assert "Traceback" not in running.log(), running.log()
