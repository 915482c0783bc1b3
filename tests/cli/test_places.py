"""Paths as people type them, and a current folder that has gone."""

import subprocess
from typing import get_args

from autosteer.cli.sessions import MODES, STATES
from autosteer.sessions.model import Mode, State


def test_a_home_folder_of_nobody_is_an_error_like_any_other(app):
    for command in (("project", "add"), ("project", "discover"), ("open", "--browser")):
        assert "~nobody-here/x" in app.cli(*command, "~nobody-here/x", code=1).stderr
    app.call("config.set", key="worktree.autoDirectory", value=True)
    app.call("config.set", key="worktree.autoDirectoryPattern", value="~nobody-here/{branch}")
    assert "~nobody-here/x" in app.cli("worktree", "new", "x", code=1).stderr


def test_a_command_in_a_removed_folder_says_so(app):
    gone = app.folder / "gone"
    gone.mkdir()
    command = ["sh", "-c", 'rmdir "$PWD" && exec "$@"', "sh", *app.command, "worktree", "list"]
    done = subprocess.run(command, cwd=gone, env=app.env, capture_output=True, text=True)
    assert "current folder has been removed" in done.stderr


def test_the_choices_of_the_command_line_are_the_servers():
    assert (get_args(Mode), get_args(State)) == (MODES, STATES)
