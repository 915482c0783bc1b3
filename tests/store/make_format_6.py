"""How `format_6.tar.gz` was made. It is run in a checkout of 4ed3a1f, with that commit's code.

The archive has the app's folder and a repository, and what that version said of them in
`expected.json`.
"""

import json
import tarfile
from contextlib import closing
from pathlib import Path

from tests.support.agents import prepare_claude, until_shown
from tests.support.app import App
from tests.support.repos import commit, write

ROOT = Path("/tmp/autosteer-format-6")
LEFT_OUT = ("run", "logs", "hooks")


def fill(app):
    prepare_claude(app)
    write(app.user_home, {".bash_profile": "PS1='$ '\n"})
    edit = '%%tool Write {"file_path": "cart.py", "content": "total = 1\\n"}'
    chat = app.task(f"Add a cart\n{edit}", branch="cart", mode="acceptEdits")
    app.wait(chat["id"], "idle")
    shell = app.chat("echo on$((1+1))screen", shell=True)
    until_shown(app, shell, "on2screen")
    terminal = app.chat("Hello from a terminal", agent="claude")
    app.wait(terminal, "idle")
    removed = Path(app.json("worktree", "new", "spike")["path"])
    commit(removed, {"committed": "1\n"})
    write(removed, {"loose": "2\n"})
    app.cli("worktree", "remove", "spike", "--yes")
    comment = {"path": "cart.py", "first_line": 1, "line": 1, "deleted": False}
    comment |= {"quote": "+total = 1", "text": "Start at zero"}
    app.call("ui.save", values={f"comments:{chat['worktree_id']}": [comment]})
    app.call("config.set", key="settings.keys", value={"New task": "Mod+Shift+KeyY"})
    said = {"chat": chat["id"], "shell": shell, "terminal": terminal}
    return said | {"items": app.items(chat["id"]), "usage": app.json("usage")}


def kept(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if Path(member.name).name in LEFT_OUT else member


def main():
    ROOT.mkdir()
    with closing(App(ROOT)) as app:
        (ROOT / "expected.json").write_text(json.dumps(fill(app)))
    with tarfile.open("format_6.tar.gz", "w:gz") as archive:
        for name in ("home/.autosteer", "shop", "expected.json"):
            archive.add(ROOT / name, name, filter=kept)


if __name__ == "__main__":
    main()
