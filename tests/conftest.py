from contextlib import closing

import pytest

from tests.support.app import App
from tests.support.github import MockGitHub


@pytest.fixture
def app(tmp_path):
    """Also fails the test if the server met a fault of its own."""
    running = App(tmp_path)
    yield running
    running.close()
    assert "Traceback" not in running.log(), running.log()


@pytest.fixture
def github(app):
    """The `origin` of the app's repository, with the real `gh` on the app's PATH."""
    with closing(MockGitHub(app.folder, app.repo, app.bin)) as running:
        yield running
