import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.app import App
from tests.support.caseless import caseless_folder
from tests.support.chat_agents import installed
from tests.support.github import MockGitHub
from tests.support.sandboxed import unprivileged

# macOS cannot fork a process that has used its frameworks, and coverage needs a new interpreter.
CAN_FORK = sys.platform == "linux" and not any(name.startswith("COVERAGE_") for name in os.environ)
FOR_GEMINI = ("test_acp", "test_agent_trust", "test_safe_answers")

if os.environ.get("AUTOSTEER_TEST_CASELESS"):

    @pytest.fixture(scope="session")
    def caseless_disk(tmp_path_factory):
        with caseless_folder(tmp_path_factory.mktemp("disk")) as folder:
            yield folder

    @pytest.fixture
    def tmp_path(caseless_disk):
        """Every scratch repository, worktree and home is then on a disk that ignores case."""
        return Path(tempfile.mkdtemp(dir=caseless_disk))

elif tempfile.gettempdir() == "/dev/shm":

    @pytest.fixture
    def tmp_path(tmp_path, request):
        """An agent's sandbox replaces /dev, which would hide what it must be unable to write."""
        if "sandboxed" in request.fixturenames or request.node.get_closest_marker("on_disk"):
            with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
                yield Path(folder)
        else:
            yield tmp_path


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem():
    """Of a test that is marked `in_ci`, the cases that the mark does not name are thorough."""
    made = yield
    cases = made if isinstance(made, list) else []
    if cases and (mark := cases[0].get_closest_marker("in_ci")):
        by_id = {case.callspec.id: case for case in cases}
        for id in mark.args:
            assert by_id.pop(str(id), None), f"{cases[0].originalname} has no case {id!r}"
        for case in by_id.values():
            case.add_marker("thorough")
    return made


def pytest_collection_modifyitems(items):
    """Gemini takes seconds to start, so by default it is tried only where it differs."""
    for item in items:
        starts_it = "[gemini]" in item.name and "app" in item.fixturenames
        if starts_it and item.path.stem not in FOR_GEMINI:
            item.add_marker("thorough")


@pytest.fixture
def app(tmp_path):
    """Also fails the test if the server met a fault of its own."""
    running = App(tmp_path)
    running.is_preloaded = CAN_FORK
    yield running
    running.close()
    assert "Traceback" not in running.log(), running.log()


@pytest.fixture
def agent(app, request):
    """One real agent, whose id the test gives with `indirect=True`."""
    with installed(app, request.param) as running:
        yield running


@pytest.fixture
def sandboxed(app):
    """Claude and Codex by their ids, in an app that runs as an unprivileged user."""
    with unprivileged(app) as agents:
        yield agents


@pytest.fixture
def github(app):
    """The `origin` of the app's repository, with the real `gh` on the app's PATH."""
    with closing(MockGitHub(app.folder, app.repo, app.bin)) as running:
        yield running
