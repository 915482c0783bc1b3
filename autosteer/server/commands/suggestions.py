"""The command that suggests a commit message."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.tasks import naming

commands = Commands()


class Suggestion(WorktreeId):
    quick: bool = False  # without asking Haiku


@commands.add("worktree.suggestMessage")
def suggest_message(call: Call, wanted: Suggestion) -> str:
    worktrees = call.services.worktrees
    files = worktrees.review.uncommitted(wanted.worktree_id)
    if not files:
        return ""
    better = None
    if not wanted.quick:
        config = call.services.projects.settings(worktrees.get(wanted.worktree_id).project_id)
        sketch = worktrees.review.sketch(wanted.worktree_id)
        better = naming.better_message_for(sketch, config, call.child_env())
    return better or naming.message_for([file for file in files if file.staged != "no"] or files)
