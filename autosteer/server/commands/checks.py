"""Commands for the check of a worktree's files."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.output import plain_output
from autosteer.worktrees.model import Check

commands = Commands()


class CheckWanted(WorktreeId):
    again: bool = False  # in a new checkout, whatever is known of these files


class CheckOutput(WorktreeId):
    key: str
    plain: bool = False


@commands.add("worktree.check")
def check(call: Call, wanted: CheckWanted) -> Check:
    services = call.services
    done = services.worktrees.checks.run(wanted.worktree_id, call.child_env(), again=wanted.again)
    services.turn_log.try_again(wanted.worktree_id)
    return done


@commands.add("worktree.checkOutput")
def check_output(call: Call, wanted: CheckOutput) -> str:
    output = call.services.worktrees.checks.output(wanted.worktree_id, wanted.key)
    return plain_output(output) if wanted.plain else output
