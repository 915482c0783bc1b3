"""What a request shows, and what a copy of a chat is allowed."""

import json

import pytest

from tests.support.agents import prepare_claude
from tests.support.repos import write


@pytest.mark.parametrize("agent", [None, "claude"], ids=["chat", "terminal"])
def test_a_request_to_change_a_file_has_the_whole_diff(app, agent):
    prepare_claude(app)
    file = app.repo / "a.txt"
    write(app.repo, {"a.txt": "one cat\n" + "same\n" * 10 + "two cat cat\n"})
    id = app.chat(agent=agent)

    def changed_lines(tool, **call):
        read = json.dumps({"file_path": str(file)})
        call = json.dumps({"file_path": str(file)} | call)
        change = app.say(id, f"%%tool Read {read} %%tool {tool} {call}")["request"]["change"]
        app.call("session.answer", id=id, decision="deny")
        app.wait(id, "idle")
        lines = [line for hunk in change["patch"] for line in hunk["lines"] if line[0] != " "]
        return change["creates"], [hunk["old_start"] for hunk in change["patch"]], lines

    assert changed_lines("Edit", old_string="cat", new_string="dog", replace_all=True) == (
        False,
        [1, 9],
        ["-one cat", "+one dog", "-two cat cat", "+two dog dog"],
    )
    assert changed_lines("Write", content="one cat\n")[2] == ["-same"] * 10 + ["-two cat cat"]
    new = str(app.repo / "b.txt")
    assert changed_lines("Write", file_path=new, content="b\n") == (True, [0], ["+b"])


def test_a_copy_of_a_chat_that_never_asks_does_ask(app):
    id = app.chat("one")
    app.wait(id)
    app.call("session.configure", id=id, mode="bypassPermissions", directories=[str(app.bin)])
    fork = app.call("chat.fork", id=id)
    assert (fork["mode"], fork["chat"]["directories"]) == ("default", [str(app.bin)])
    assert app.say(fork["id"], '%%tool Bash {"command": "touch a"}')["state"] == "waiting"

    other = app.json("worktree", "new", "feat/x")["id"]
    for mode, there in [
        ("bypassPermissions", "default"),
        ("acceptEdits", "default"),
        ("plan",) * 2,
    ]:
        app.call("session.configure", id=id, mode=mode)
        moved = app.call("chat.fork", id=id, worktree_id=other)
        assert (moved["mode"], moved["chat"]["directories"]) == (there, [])
