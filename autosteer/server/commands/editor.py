"""Opening a worktree in the user's editor."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system import editors

commands = Commands()


@commands.add("editor.folder")
def folder(call: Call, target: WorktreeId) -> str:
    """Name the folder for a window on another machine, which starts the editor itself."""
    return str(call.services.worktrees.get(target.worktree_id).path)


@commands.add("editor.open")
def open_editor(call: Call, target: WorktreeId) -> None:
    services = call.services
    chosen = services.settings.current().settings.editor
    editors.open_folder(chosen, folder(call, target), call.child_env())
