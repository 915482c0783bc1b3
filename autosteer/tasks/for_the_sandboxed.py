"""The git work that we do for a sandboxed agent, to which git's folder is read-only."""

from autosteer.sessions.model import Env
from autosteer.sessions.sessions import Sessions
from autosteer.tasks import briefs, naming
from autosteer.tasks.committing import commit_first
from autosteer.worktrees.checkpoints.turn_work import as_part_of_last_turn, changed_by_no_turn
from autosteer.worktrees.model import Blocker
from autosteer.worktrees.resolving.model import Choice, Operation
from autosteer.worktrees.review.uncommitted import Shown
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
            self._commit(worktree_id, title if is_first else None, env)
        return None

    def hand_over(self, worktree_id: str, operation: Operation) -> str:
        """Return the brief for an operation, which we conclude once the agent's turn is over."""
        self._catalog.annotate(worktree_id, resolves=operation.id)
        return briefs.under_way(operation, is_sandboxed=True)

    def unblock(self, worktree_id: str, blocker: Blocker | None, env: Env) -> str:
        """Bring in the branch that it conflicts with, or fails the check with, and brief it."""
        self._commit(worktree_id, None, env)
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
        if operation.left_out and operation.kind == "rebase":
            self._worktrees.review.stage(worktree_id, operation.left_out, True, env)
        return self._resolver.conclude(worktree_id, env).next

    def _commit(self, worktree_id: str, message: str | None, env: Env) -> None:
        """A person's files, unignored packages and new repositories are left to a person."""
        top = self._catalog.reader(self._catalog.entry(worktree_id)).folder
        files = [
            file
            for file in self._worktrees.review.uncommitted(worktree_id)
            if not (file.dependencies or (file.untracked and (top / file.path / ".git").exists()))
        ]
        paths = [file.path for file in files]
        others = changed_by_no_turn(self._worktrees.checkpoints, worktree_id, paths)
        files = [file for file in files if file.path not in others]
        shown = [Shown(path=file.path, old_path=file.old_path, stamp=file.stamp) for file in files]
        if files:
            message = message or naming.message_for(files)
            commit_first(self._worktrees, self._sessions, worktree_id, message, env, shown)
