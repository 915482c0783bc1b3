"""What each agent is told about AutoSteer, beside the user's own instructions."""

DELEGATING = (
    "You run in AutoSteer. If the user asks you to split work off, `autosteer task add` hands it "
    "to another agent in a worktree of its own, and `autosteer task wait` waits for that. "
    "See `autosteer task --help`."
)
SANDBOXED = (
    "You run in AutoSteer's sandbox, where you can write only this worktree and $TMPDIR. "
    "Git's folder is read-only, so do not stage, commit, merge or rebase: AutoSteer commits your "
    "changes when your turn ends."
)


def briefing(is_sandboxed: bool) -> str:
    return SANDBOXED if is_sandboxed else DELEGATING
