"""Taking back a turn, a discard or a restore, while no agent is writing to the same files."""

from autosteer.sessions.model import Env
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.checkpoints.reviving import can_revive, revive
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.checkpoints.undo_plan import Preview, Reach
from autosteer.worktrees.lease import still_working
from autosteer.worktrees.worktrees import Worktrees


class Reversion(Model):
    step_id: str
    reach: Reach = "step"


class Undo(Reversion):
    rewind: bool = False
    """Also take a chat back to before the turn's prompt."""
    digest: str | None = None
    """That of the preview which was shown."""


def last_step(worktrees: Worktrees, sessions: Sessions, session_id: str, redo: bool) -> Step:
    """The session's last turn that has not been undone, or the undo of it that was done last."""
    info = sessions.get(session_id).info
    _require_calm(sessions, info.worktree_id)
    steps = worktrees.checkpoints.steps.of_worktree(info.worktree_id)
    turns = [step for step in steps if step.kind == "turn" and step.session_id == info.id]
    ids = {turn.id for turn in turns}
    for step in [step for step in steps if step.undoes in ids] if redo else turns:
        if not step.undone_by:
            return step
    raise Problem(f"'{info.name}' has no {'undo' if redo else 'turn'} left to take back.")


def preview(worktrees: Worktrees, sessions: Sessions, wanted: Reversion) -> Preview:
    step = worktrees.checkpoints.steps.get(wanted.step_id).step
    _require_calm(sessions, step.worktree_id)
    if _is_lost(worktrees, step):
        return Preview(step=step, revives=True)
    return worktrees.checkpoints.preview(wanted.step_id, wanted.reach)


def undo(worktrees: Worktrees, sessions: Sessions, wanted: Undo, env: Env) -> Step:
    step = worktrees.checkpoints.steps.get(wanted.step_id).step
    done: list[Step] = []

    def revert() -> None:
        # These touch one file, and are refused if that has changed in the same lines.
        calm = [] if step.kind in ("discard", "edit") else [step.worktree_id]
        if calm:
            _require_calm(sessions, step.worktree_id)
        with worktrees.context.leases.hold([step.worktree_id], calm):
            if _is_lost(worktrees, step):
                revive(worktrees.context, worktrees.checkpoints, step.worktree_id, env)
            with worktrees.resolver.taking_back(step):
                done.append(worktrees.checkpoints.revert(step.id, wanted.reach, wanted.digest))

    if not wanted.rewind:
        revert()
    elif step.session_id and step.prompt_id:
        try:
            sessions.chat(step.session_id).rewind(step.prompt_id, first=revert)
        except Exception:
            if done:
                worktrees.checkpoints.revert(done[0].id, "step")
            raise
    else:
        raise Problem("Only a chat's prompt can be rewound to.", code="bad_input")
    return done[0]


def _is_lost(worktrees: Worktrees, step: Step) -> bool:
    return can_revive(worktrees.context, worktrees.context.catalog.current(step.worktree_id))


def _require_calm(sessions: Sessions, worktree_id: str) -> None:
    for session in sessions.all():
        if (info := session.info).worktree_id == worktree_id:
            if info.working:
                raise still_working(info.name)
            session.await_checkpoints()
