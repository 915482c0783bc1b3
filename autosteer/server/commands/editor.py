"""Opening a worktree in the user's editor."""

from autosteer.server.commands.registry import Call, Commands
from autosteer.system import editors
from autosteer.system.model import Model

commands = Commands()


class EditorTarget(Model):
    worktree_id: str


@commands.add("editor.folder")
def folder(call: Call, target: EditorTarget) -> str:
    """For a window on another machine, which starts the editor itself."""
    return str(call.services.worktrees.get(target.worktree_id).path)


@commands.add("editor.open")
def open_editor(call: Call, target: EditorTarget) -> None:
    services = call.services
    chosen = services.settings.current().settings.editor
    editors.open_folder(chosen, folder(call, target), services.environments.for_child(call.env))
