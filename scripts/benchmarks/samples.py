"""Repositories and conversations to measure on."""

import json
import uuid

from tests.support.agents import SCREENS
from tests.support.repos import git, make_repo

REPLY = (
    "A reply with `code`, **emphasis** and a list:\n\n- one\n- two\n\n```python\nprint(1)\n```\n"
)
_STATES = {
    "busy": ("claude-busy", "working"),
    "waiting_input": ("claude-permission", "blocked"),
    "idle": ("claude-idle", "done"),
}


def screen_of(state, reports=False, turn=0):
    """Claude Code's screen in that state. No two turns end on the same one."""
    name, report = _STATES[state]
    recorded = (SCREENS / f"{name}.txt").read_text().rstrip().splitlines()
    # CCManager would take that reply for a request.
    lines = "\r\n".join(line for line in recorded if "Would you like" not in line)
    lines = lines.replace(" for 0s", f" for {turn}s")
    return f"\x1b[H\x1b[J{lines}" + f"\x1b]7501;state={report}\x07" * reports


def source(count, version=""):
    return {
        f"pkg{n // 400}/mod{n // 20}/file{n}.py": f"NAME = '{version}{n}'\n" + "x = 1\n" * 9
        for n in range(count)
    }


def repository(folder, files=500, worktrees=20):
    """With the branches `main`, `task01`, `task02`... each in a worktree."""
    repo = make_repo(folder, source(files))
    for number in range(1, worktrees):
        git(repo, "worktree", "add", "-q", "-b", f"task{number:02}", f"{repo}-{number:02}")
    return repo


def pick_up(app, worktree, lines):
    """A chat from a transcript, as if plain `claude` had had the conversation. Returns its id."""
    conversation = str(uuid.uuid4())
    file = app.user_home / f".claude/projects/bench/{conversation}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as transcript:
        for line in lines:
            ids = {"uuid": str(uuid.uuid4()), "sessionId": conversation}
            print(json.dumps(line | ids), file=transcript)
    return app.call("chat.pick_up", worktree_id=worktree["id"], conversation_id=conversation)["id"]


def long_chat(app, name, messages, worktree=None):
    def line(n):
        text = name if n == 0 else f"{REPLY}\nmessage {messages - n} from the end"
        message = {"id": f"{name}{n}", "content": text}
        return {"type": ("user", "assistant")[n % 2], "message": message}

    return pick_up(app, worktree or app.main_worktree(), map(line, range(messages)))
