"""A person at work, who remembers what AutoSteer must not lose."""

import itertools
import json
import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from simple_websocket import ConnectionClosed

from tests.support.agents import prepare_claude
from tests.support.dialects import DIALECTS
from tests.support.repos import commit

AGENTS = ("claude", "codex", "gemini")
MOST_WORKTREES = 5
SLOW_SET_UP = "case $PWD in */workspaces/*/slow-*) sleep 600;; esac"


class User:
    """Each action prepares in peace, and returns the step that a fault may hit."""

    def __init__(self, app, pick):
        self.app, self.pick = app, pick
        self.numbers = itertools.count()
        self.agents = itertools.cycle(AGENTS)
        self.project_id = app.project()["id"]
        self.main = app.main_worktree()["id"]
        self.files = defaultdict(dict)  # by worktree, then by name
        self.prompts = defaultdict(list)  # by session; those that were accepted
        self.shown = defaultdict(dict)  # by session, then by item
        self.typed = []  # prompts for the terminal that were accepted, and not yet seen again
        self.known_steps = set()
        self.undoing_in = None
        self._followed = {}
        prepare_claude(app)
        values = {"setupCommand": SLOW_SET_UP, "checkCommand": "sleep 0.1"}
        app.call("config.set", key="project", value=values)
        app.call("config.set", key="settings.defaultPermissionMode", value="acceptEdits")
        self.write(app.main_worktree())

    def next_action(self, needs_agent):
        """Its name and its step."""
        self.worktrees = [w for w in self.app.call("worktree.list") if not w["is_main"]]
        self.sessions = self.app.call("session.list")
        self._follow_chats()
        if len(self.worktrees) < 3:
            return "task", self.task()
        chats = [session for session in self.sessions if session["kind"] == "chat"]
        if needs_agent and not any(chat["pid"] for chat in chats):
            return ("prompt", self.prompt()) if chats else ("task", self.task())
        actions = [self.prompt] * 3 + [self.merge, self.discard, self.remove, self.restore] * 2
        actions += [self.commit, self.update, self.undo, self.shell, self.setting, self.terminal]
        actions += [self.task, self.slow_worktree] * (len(self.worktrees) < MOST_WORKTREES)
        while True:
            action = self.pick.choice(actions)
            if step := action():
                return action.__name__, step

    def call(self, command, **arguments):
        """It goes to the server that runs now, and never starts another."""
        client = self.app.client
        return lambda: client.call(command, environment=self.app.env, **arguments)

    def write(self, worktree):
        name = f"mine-{next(self.numbers)}.txt"
        content = self.pick.randbytes(self.pick.choice([20, 20_000])).hex(" ") + "\n"
        Path(worktree["path"], name).write_text(content)
        self.files[worktree["id"]][name] = content
        return name

    def task(self):
        agent = next(self.agents)
        text, branch = self._prompt(agent), f"task-{next(self.numbers)}"
        options = {"branch": branch, "chat": agent, "mode": "acceptEdits"}
        start = self.call("task.start", project_id=self.project_id, prompt=text, **options)

        def step():
            session = start()
            self.prompts[session["id"]].append(text)
            self.files.setdefault(session["worktree_id"], {})

        return step

    def slow_worktree(self):
        branch = f"slow-{next(self.numbers)}"
        return self.call("worktree.new", project_id=self.project_id, branch=branch)

    def prompt(self):
        if not (chats := [s for s in self.sessions if s["kind"] == "chat"]):
            return None
        chat = self.pick.choice(chats)
        id, text = chat["id"], self._prompt(chat["agent"])
        send = self.call("session.send", id=id, text=text)

        def step():
            send()
            self.prompts[id].append(text)

        return step

    def shell(self):
        worktree = self.pick.choice(self.worktrees)
        start, client = self.call("session.shell", worktree_id=worktree["id"]), self.app.client
        text = "sleep 600 >/dev/null 2>&1 &"
        return lambda: client.call("session.send", id=start()["id"], text=text)

    def terminal(self):
        """A prompt for Claude Code in a terminal, which is started or woken if need be."""
        terminals = [
            s["id"] for s in self.sessions if s["agent"] == "claude" and s["kind"] != "chat"
        ]
        text = f"Typed {next(self.numbers)} %%slow 20 0.03"
        if terminals:
            send = self.call("session.send", id=terminals[0], text=text)
        else:
            send = self.call("session.new", worktree_id=self.main, agent="claude", prompt=text)

        def step():
            send()
            self.typed.append(text)

        return step

    def setting(self):
        return self.call("config.set", key="settings.maxTurns", value=self.pick.randint(50, 99))

    def commit(self):
        id = self._edited()["id"]
        return self.call("worktree.commit", worktree_id=id, message="Work", everything=True)

    def discard(self):
        worktree = self.pick.choice(self.worktrees)
        file = {"worktree_id": worktree["id"], "path": self.write(worktree), "scope": "uncommitted"}
        digest = self.app.call("worktree.diff", **file)["digest"]
        self._will_take_back(worktree)
        return self.call("worktree.discard", digest=digest, **file)

    def undo(self):
        busy = {s["worktree_id"] for s in self.sessions if s["state"] in ("busy", "starting")}
        for worktree in (w for w in self.worktrees if w["id"] not in busy):
            steps = self.app.call("step.list", worktree_id=worktree["id"])
            if turns := [step for step in steps if step["kind"] == "turn" and not step["error"]]:
                self.write(worktree)
                self._will_take_back(worktree)
                return self.call("step.undo", step_id=turns[0]["id"], reach="since")

    def merge(self):
        worktree, method = self._edited(), self.pick.choice(["merge", "squash", "rebase"])
        ids = [worktree["id"]]
        merge = self.call("worktree.merge", worktree_ids=ids, method=method, confirmed=True)

        def step():
            if merge()[0]["merged"]:
                self.files[self.main] |= self.files[worktree["id"]]

        return step

    def update(self):
        rebase = self.pick.random() < 0.5
        return self.call("worktree.update", worktree_id=self._edited()["id"], rebase=rebase)

    def remove(self):
        return self.call("worktree.remove", worktree_ids=[self._edited()["id"]], confirmed=True)

    def restore(self):
        trash = self.app.call("trash.list", sizes=False)
        if trash and len(self.worktrees) < MOST_WORKTREES:
            return self.call("trash.restore", worktree_id=self.pick.choice(trash)["worktree_id"])

    def committed_worktree(self):
        """One with no work outside git, and no agent to add any."""
        worktree = self.pick.choice(self.worktrees)
        for session in self.app.call("session.list"):
            if session["worktree_id"] == worktree["id"] and session["kind"] == "chat":
                self.app.call("session.interrupt", id=session["id"])
                self.app.wait(session["id"])
        commit(worktree["path"])
        return worktree

    def _edited(self):
        worktree = self.pick.choice(self.worktrees)
        self.write(worktree)
        return worktree

    def _will_take_back(self, worktree):
        self.undoing_in = worktree["id"]
        self.known_steps = {s["id"] for s in self.app.call("step.list", worktree_id=worktree["id"])}

    def _prompt(self, agent):
        number = next(self.numbers)
        writing = DIALECTS[agent].write(f"agent-{number}.txt", "work\n")
        return f"Prompt {number} %%slow 20 0.03 {writing} %%slow 40 0.03 %%end"

    def _follow_chats(self):
        for id in (s["id"] for s in self.sessions if s["kind"] == "chat"):
            if id not in self._followed or not self._followed[id].is_alive():
                socket = self.app.client.open_socket(f"/ws/sessions/{id}")
                reader = threading.Thread(target=self._read, args=(socket, id), daemon=True)
                self._followed[id] = reader
                reader.start()

    def _read(self, socket, id):
        rows = {}
        with suppress(ConnectionClosed):
            while message := json.loads(socket.receive()):
                snapshot = message.get("tables", {}).get("items", [])
                for change in message.get("changes") or [{"row": row} for row in snapshot]:
                    if row := change.get("row"):
                        rows[row["id"]] = row
                    elif change["op"] == "append":
                        row = rows[change["id"]]
                        if change["revision"] > row["revision"]:
                            row["text"] += change["text"]
                    if row and row["kind"] == "text":
                        self.shown[id][row["id"]] = row["text"]
