"""What goes wrong. Each strikes while `step` runs, and says whether it found its target."""

import os
import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.faults.user import AGENTS


class Faults:
    def __init__(self, user, window):
        self.user, self.window, self.app, self.pick = user, window, user.app, user.pick
        self.cutting = [self.kill_server, self.kill_git, self.fill_disk]
        self.all = [
            *self.cutting,
            self.kill_agent,
            self.kill_watcher,
            self.kill_window,
            self.drop_sockets,
            self.delete_folder,
        ]

    def kill_server(self, step):
        self._let_it_begin(step)
        self.app.kill()
        return True

    def kill_git(self, step):
        self._let_it_begin(step)
        return self._kill_child(step, lambda command: command[0] == "git")

    def kill_agent(self, step):
        self._let_it_begin(step)
        return self._kill_child(step, self._is_agent)

    def kill_watcher(self, step):
        return self._kill_child(step, lambda command: command[-1] == "watch")

    def kill_window(self, step):
        self.window.page.context.close()
        step.join()
        self.window.open()
        return True

    def drop_sockets(self, step):
        self.window.drop_sockets()
        return True

    def fill_disk(self, step):
        """The disk is the small one that the harness has mounted."""
        self._let_it_begin(step)
        filler = self.app.folder / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            with suppress(OSError):
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(filler).free - (1 << 20))
            file.seek(0, os.SEEK_END)
            while True:
                file.write(bytes(4096))
        step.join()
        time.sleep(self.pick.uniform(0, 0.5))  # For the agents to run into it too.
        filler.unlink()
        return True

    def delete_folder(self, step):
        home = self.app.home
        own_copies = (".claude/projects", ".codex/sessions", ".gemini/tmp")
        transcripts = self.app.user_home / self.pick.choice(own_copies)
        folder = self.pick.choice([None, None, home.traces, home.terminals, transcripts])
        if folder:
            found = folder.exists()
            shutil.rmtree(folder, ignore_errors=True)
            return found
        step.join()
        self.user.worktrees = [w for w in self.app.call("worktree.list") if not w["is_main"]]
        if self.user.undoing_in or not self.user.worktrees:
            return False
        worktree = self.user.committed_worktree()
        shutil.rmtree(worktree["path"])
        self.app.call("worktree.remove", worktree_ids=[worktree["id"]], confirmed=True)
        self.app.call("trash.restore", worktree_id=worktree["id"])
        return True

    def _let_it_begin(self, step):
        step.join(self.pick.random() * step.usual_seconds)

    def _is_agent(self, command):
        return any(Path(word).name in AGENTS for word in command[:2])

    def _kill_child(self, step, wanted):
        server = psutil.Process(self.app.client.address.pid)
        while True:
            last_look = not step.is_alive()
            for child in random.sample(children := server.children(), len(children)):
                with suppress(psutil.Error):
                    if (command := child.cmdline()) and wanted(command):
                        child.kill()
                        return True
            if last_look:
                return False
