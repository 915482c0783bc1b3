"""`autosteer doctor --self-test`."""

import shutil

import psutil
import pytest

from tests.support.repos import git
from tests.support.stand_ins import StandIn, script
from tests.support.trees import contents


@pytest.fixture
def temporary(app):
    """The self-test's TMPDIR, where it must leave no file and no process."""
    folder = app.folder / "temporary files"
    folder.mkdir()
    app.env["TMPDIR"] = str(folder)
    yield folder
    assert list(folder.iterdir()) == []
    environments = (p.info["environ"] or {} for p in psutil.process_iter(["environ"]))
    assert not [env for env in environments if env.get("HOME", "").startswith(str(folder))]


def test_it_passes_without_the_users_server_data_or_agents(app, temporary):
    (app.bin / "claude").unlink()
    agents = [StandIn(app.bin, name) for name in ("claude", "opencode", "notify-send")]
    app.project()
    server, projects, log = app.json("status"), app.json("project", "list"), app.log()
    before = contents(app.repo), git(app.repo, "for-each-ref")
    own = {"AUTOSTEER_HOME": str(app.home.root), "GIT_DIR": str(app.repo / ".git")}

    report = app.json("doctor", "--self-test", env=own)

    assert report["ok"] and {step["state"] for step in report["steps"]} == {"ok"}
    assert report["machine"]["Git"] == git(app.repo, "--version")
    assert app.log() == log
    assert (app.json("status"), app.json("project", "list")) == (server, projects)
    assert (contents(app.repo), git(app.repo, "for-each-ref")) == before
    assert [call for agent in agents for call in agent.calls()] == []


def test_a_failure_names_its_step_and_cause_and_skips_the_rest(app, temporary):
    refusal = f'case "$*" in *"worktree add"*) echo {app.user_home}/x is bad >&2; exit 1;; esac'
    script(app.bin / "git", f'{refusal}\nexec {shutil.which("git")} "$@"')
    report = app.cli("doctor", "--self-test", code=1).stdout
    assert "ok      Server" in report and "skipped Merge" in report
    assert "FAILED  Worktree: `autosteer worktree new" in report and "~/x is bad" in report
    assert "Listening on port" in report and "passed" not in report
    assert not app.home.root.exists()


@pytest.mark.parametrize(
    ("sabotage", "failed"),
    [
        ("if 'watch' in sys.orig_argv: sys.stdin.read(); os._exit(0)", "File events"),
        ("import psutil; psutil.pids = lambda: [os.getpid()]", "Ending processes"),
    ],
)
def test_it_notices_what_fails_in_silence(app, temporary, sabotage, failed):
    (app.bin / "sitecustomize.py").write_text(f"import os, sys\n{sabotage}\n")
    report = app.json("doctor", "--self-test", env={"PYTHONPATH": str(app.bin)}, code=1)
    assert [step["title"] for step in report["steps"] if step["state"] == "failed"] == [failed]
