"""The git work that we do for a sandboxed agent, to which git's folder is read-only."""

from autosteer.sessions.model import Env
from autosteer.sessions.sessions import Sessions
from autosteer.tasks import briefs
from autosteer.tasks.committing import commit_turns, left_by_turns
from autosteer.worktrees.checkpoints.turn_work import as_part_of_last_turn
from autosteer.worktrees.model import Blocker
from autosteer.worktrees.resolving.model import Choice, Operation
from autosteer.worktrees.worktrees import Worktrees


class Clerk:
    def __init__(self, worktrees: Worktrees, sessions: Sessions) -> None:
        self._worktrees = worktrees
        self._sessions = sessions
        self._resolver = worktrees.resolver
        self._catalog = worktrees.context.catalog

    def after_turn(self, worktree_id: str, title: str | None, env: Env) -> str | None:
        """Commit what it has done. Returns its next prompt, if a rebase has stopped again."""
        operation = self._resolver.read(worktree_id)
        if operation and self._catalog.notes_of(worktree_id).resolves != operation.id:
            return None  # A person began it, and will conclude it.
        with as_part_of_last_turn(self._worktrees.checkpoints, worktree_id):
            if operation and (operation := self._conclude(worktree_id, operation, env)):
                return self.hand_over(worktree_id, operation)
            is_first = not self._worktrees.get(worktree_id).ahead
            commit_turns(
                self._worktrees, self._sessions, worktree_id, title if is_first else None, env
            )
        return None

    def hand_over(self, worktree_id: str, operation: Operation) -> str:
        """Return the brief for an operation, which we conclude once the agent's turn is over."""
        self._catalog.annotate(worktree_id, resolves=operation.id)
        return briefs.under_way(operation, is_sandboxed=True)

    def unblock(self, worktree_id: str, blocker: Blocker | None, env: Env) -> str:
        """Bring in the branch that it conflicts with, or fails the check with, and brief it."""
        commit_turns(self._worktrees, self._sessions, worktree_id, None, env)
        failure = [briefs.failed_merged(blocker)] if blocker and blocker.kind == "check" else []
        if failure and not self._worktrees.get(worktree_id).behind:
            return failure[0]
        rebase = bool(blocker and blocker.rebase and not failure)
        if not (operation := self._resolver.begin(worktree_id, env, rebase)):
            return (
                "This branch has been rebased with no conflict. Run the tests, and fix what fails."
            )
        return "\n\n".join([self.hand_over(worktree_id, operation), *failure])

    def _conclude(self, worktree_id: str, operation: Operation, env: Env) -> Operation | None:
        """It cannot stage a file, so one that can have no markers counts as it has left it."""
        for file in operation.files:
            if file.state == "choice":
                as_it_is = Choice(
                    worktree_id=worktree_id, path=file.path, digest=file.digest, take="file"
                )
                self._resolver.choose(as_it_is, env)
        if operation.kind == "rebase":
            # Its new files go in now, since they no longer count as a turn's once the head moves.
            made = {file.path for file in left_by_turns(self._worktrees, worktree_id)}
            made -= {file.path for file in operation.files}
            if paths := sorted(made.union(operation.left_out)):
                self._worktrees.review.stage(worktree_id, paths, True, env)
        return self._resolver.conclude(worktree_id, env).next
