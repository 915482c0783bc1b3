"""A home as the Electron AutoSteer leaves it, with a conversation that the real `claude` had."""

import json
import subprocess
import uuid

from tests.support.repos import git, make_repo


def tab(id, title, project="store-badge", **more):
    return {
        "id": id,
        "title": title,
        "project_id": project,
        "created_at": "2025-11-27T09:14:03.512Z",
    } | more


def project(branch, folder, **more):
    url = "git@git.example.com:acme/Store.git"
    return {"git_repo": url, "branch_name": branch, "folder_name": folder} | more


def leave_electron_files(app, data=None):
    root = app.home.root
    data = data or root
    clone = make_repo(data / "repos/Store", {"README.md": "# Store\n"})
    worktree = data / "worktrees/store-badge"
    git(clone, "worktree", "add", "-b", "feat/badge", str(worktree))
    conversation = str(uuid.uuid4())
    plain = [app.bin / "claude", "-p", f"--session-id={conversation}", "The walrus"]
    subprocess.run(plain, cwd=worktree, env=app.env, input=b"", capture_output=True, check=True)
    history = [{"role": "user", "content": "The otter"}, {"role": "assistant", "content": "Noted"}]
    files = {
        data / "config.json": {
            "worktrees": [
                project("feat/badge", "store-badge", activeTabId="t2"),
                project("fix/gone", "store-gone"),
                {"git_repo": "", "branch_name": "x", "folder_name": "invalid"},
            ],
            "agents": [
                tab("t1", "Calm River"),
                tab("t2", "Badge tests"),
                tab("t3", "Pruned"),
                tab("t4", "Ancient", "store-gone", chat_history=history),
                {"title": "no id"},
            ],
            "sessionSettings": {
                "t1": {"permissionMode": "bypassPermissions"},
                "t2": {"permissionMode": "plan"},
            },
            "settings": {"vimMode": True, "fontSize": 14, "maxTurns": 50, "autoSave": True},
            "apiKeys": {"anthropic": "never-copy-this"},
        },
        root / "sessions/store-badge.json": {
            "agents": {"t2": conversation, "t3": str(uuid.uuid4())},
            "additionalDirectories": {"t2": ["~/notes"]},
        },
        root / "app.json": {"projectDirectory": str(data)},
    }
    for file, value in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(value, indent=2))
    return list(files)
