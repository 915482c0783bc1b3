"""Undo and restore, after a turn has done its worst to the worktree itself."""

import json
import os
from pathlib import Path

import pytest

from tests.support.repos import git, write
from tests.support.trees import contents

DAMAGE = {
    "removed with git": "git worktree remove --force .",
    "deleted": 'rm -rf "$PWD"',
    "made a repository": "rm -rf .git; git init -q; echo later > notes",
    "pruned": "d=$(git rev-parse --git-common-dir); rm .git; git -C $d worktree prune",
}


def run_in_a_turn(app, worktree, command):
    script = app.folder / "turn.sh"
    script.write_text(command)
    prompt = "%%tool Bash " + json.dumps({"command": f"sh {script}"})
    options = {"worktree_id": worktree["id"], "prompt": prompt, "mode": "default"}
    chat = app.call("session.new", **options)["id"]
    app.wait(chat, "waiting")
    app.cli("session", "allow", chat)
    app.wait(chat, "idle")
    return chat


def new_worktree(app):
    worktree = app.json("worktree", "new", "feat/x")
    write(worktree["path"], {"notes": "uncommitted\n", "README.md": "edited\n"})
    return worktree, Path(worktree["path"])


@pytest.mark.parametrize("damage", DAMAGE)
def test_undo_brings_back_the_worktree_from_its_checkpoint(app, damage):
    worktree, path = new_worktree(app)
    before = contents(path)
    app.cli("session", "undo", run_in_a_turn(app, worktree, DAMAGE[damage]), "--yes")
    assert contents(path) == before
    assert git(path, "status", "--short", "--branch") == "## feat/x\n M README.md\n?? notes"
    [_, listed] = app.json("worktree", "list")
    assert (listed["id"], listed["missing"]) == (worktree["id"], False)


@pytest.mark.parametrize("damage", ["removed with git", "deleted"])
def test_restore_brings_it_back_too_even_after_a_restart(app, damage):
    worktree, path = new_worktree(app)
    before = contents(path)
    run_in_a_turn(app, worktree, DAMAGE[damage])
    app.stop()
    if damage == "deleted":
        app.cli("worktree", "remove", "feat/x", "--yes")
    app.cli("worktree", "list")
    assert [item["name"] for item in app.json("trash", "list")] == ["feat/x"]
    app.cli("worktree", "restore", "feat/x")
    assert contents(path) == before and not app.json("trash", "list")


def test_a_file_that_cannot_be_read_is_skipped_and_named(app):
    if os.geteuid() == 0:  # Root reads anything, unless it gives that up.
        app.command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *app.command]
    worktree, path = new_worktree(app)
    write(path, {"locked": "secret"})
    (path / "locked").chmod(0)
    chat = run_in_a_turn(app, worktree, "echo changed > notes")
    assert "being unreadable: locked" in app.cli("session", "undo", chat, "--yes").stdout
    assert (path / "notes").read_text() == "uncommitted\n" and (path / "locked").exists()
