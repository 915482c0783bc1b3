"""Opening a worktree, or one of its files, in the user's editor."""

from pydantic import Field

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system import editors
from autosteer.worktrees.files.model import FileRef

commands = Commands()


class EditorTarget(WorktreeId):
    path: str | None = Field(default=None, max_length=4096)  # by default the whole worktree
    line: int = Field(default=1, ge=1)


@commands.add("editor.place")
def place(call: Call, target: EditorTarget) -> str:
    """Name the folder or file for a window on another machine, which starts the editor itself."""
    worktrees = call.services.worktrees
    if target.path is None:
        return str(worktrees.get(target.worktree_id).path)
    return str(worktrees.files.locate(FileRef(worktree_id=target.worktree_id, path=target.path)))


@commands.add("editor.open")
def open_editor(call: Call, target: EditorTarget) -> None:
    chosen, env = call.services.settings.current().settings.editor, call.child_env()
    if target.path is None:
        editors.open_folder(chosen, place(call, target), env)
    else:
        editors.open_file(chosen, place(call, target), target.line, env)
