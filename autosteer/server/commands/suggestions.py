"""The command that suggests a commit message."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.side_requests import claude_in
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
    config = call.services.projects.settings(worktrees.get(wanted.worktree_id).project_id)
    asks = config.worktree.suggest_with_haiku and not wanted.quick
    if asks and (claude := claude_in(call.services.context, wanted.worktree_id, call.child_env())):
        better = naming.better_message_for(worktrees.review.sketch(wanted.worktree_id), claude)
    return better or naming.message_for([file for file in files if file.staged != "no"] or files)
