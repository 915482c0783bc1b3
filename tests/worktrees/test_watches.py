import subprocess
import sys
import threading
from queue import SimpleQueue

from autosteer.worktrees.watcher import loop, watches
from tests.support.app import ROOT
from tests.support.namespace import isolated, require_namespaces
from tests.support.repos import make_repo, write
from tests.support.waiting import until


def sees_a_new_file_in_each_folder(root):
    """Some of the folders that it is given are gone already."""
    watches.POLL_MS = 50
    folders = [root / str(number) for number in range(40)]
    for folder in folders[:20]:
        folder.mkdir()
    events = SimpleQueue()
    watched = watches.Watches(events.put)
    watched.cover(set(map(str, folders)))
    unseen = {str(folder / "new") for folder in folders[:20]}
    for folder in folders[:20]:
        (folder / "new").touch()
    while unseen:
        unseen -= {path for _, path in events.get(timeout=30)}
    watched.drop_all()


def test_folders_past_the_limit_of_inotify_are_polled(tmp_path):
    require_namespaces()
    code = f"""
import os
from pathlib import Path
from tests.worktrees.test_watches import sees_a_new_file_in_each_folder
Path("/proc/sys/user/max_inotify_watches").write_text("15")  # Of this namespace alone.
sees_a_new_file_in_each_folder(Path("{tmp_path}"))
os._exit(0)
"""
    subprocess.run(isolated(sys.executable, "-c", code), cwd=ROOT, check=True)


def test_a_folder_that_is_gone_does_not_stop_polling(tmp_path, monkeypatch):
    monkeypatch.setattr(watches, "POLL_MS", watches.POLL_MS)
    monkeypatch.setattr(watches.wsl, "on_windows_drive", lambda folder: True)
    sees_a_new_file_in_each_folder(tmp_path)


def test_a_missing_settings_folder_does_not_put_the_whole_home_under_watch(tmp_path, monkeypatch):
    """As on macOS, where a worktree is watched from its root."""
    repo = make_repo(tmp_path / "shop", {"src/deep/a": "1"})
    (tmp_path / "Library").mkdir()
    settings = tmp_path / ".config/ccmanager/config.json"
    monkeypatch.setattr(loop, "BY_ROOT", ("repository", "tree"))
    events, reports = set(), []
    monkeypatch.setattr(loop, "_send", reports.extend)
    on_events = loop.Loop._on_events

    def noting(self, batch):
        events.update(path for _, path in batch)
        on_events(self, batch)

    monkeypatch.setattr(loop.Loop, "_on_events", noting)
    watcher = loop.Loop()
    targets = [("file", str(settings)), ("tree", str(repo))]
    watcher.inbox.put(lambda: watcher.set_targets(targets))
    threading.Thread(target=watcher.run, daemon=True).start()
    until(lambda: set(targets) <= set(reports))
    reports.clear()

    write(tmp_path, {"Library/cache": "noise", "shop/src/deep/a": "2", settings: "{}"})
    until(lambda: {targets[0], ("edit", f"{repo}\0src/deep/a")} <= set(reports))
    assert str(tmp_path / "Library/cache") not in events
    watcher.inbox.put(lambda: watcher.set_targets([]))
