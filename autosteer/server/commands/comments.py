"""Commands for review comments."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.model import SessionInfo
from autosteer.system.model import Model
from autosteer.tasks import briefs
from autosteer.tasks.findings import Finding
from autosteer.tasks.handover import Handover
from autosteer.worktrees.review.comments import ReviewComment, Seen

commands = Commands()


class Writing(Model):
    comment: ReviewComment
    seen: Seen | None = None  # once for each spot
    replaces: str | None = None  # the comment of which it is an edit


class Marks(Model):
    removed: list[str] = []
    restored: list[str] = []


class Sending(WorktreeId):
    ids: list[str]
    session_id: str | None = None
    shown: dict[str, str] | None = None  # the stamps of the files that were reviewed, by path


class ReviewWith(WorktreeId):
    agent: str


@commands.add("worktree.review")
def review_with(call: Call, wanted: ReviewWith) -> list[Finding]:
    call.require_person()  # Only a person chooses the provider that the work goes to.
    found = call.services.turn_log.reviews.run(wanted.worktree_id, wanted.agent, call.env)
    call.services.turn_log.try_again(wanted.worktree_id)
    return found


@commands.add("comment.list")
def list_comments(call: Call, which: WorktreeId) -> list[ReviewComment]:
    return call.services.worktrees.comments.all(which.worktree_id)


@commands.add("comment.save")
def save_comment(call: Call, wanted: Writing) -> None:
    call.services.worktrees.comments.save(wanted.comment, wanted.seen, wanted.replaces)


@commands.add("comment.mark")
def mark_comments(call: Call, wanted: Marks) -> None:
    call.services.worktrees.comments.mark(wanted.removed, wanted.restored)


@commands.add("comment.send")
def send_comments(call: Call, wanted: Sending) -> SessionInfo:
    sending = call.services.worktrees.comments.sending
    with sending(wanted.worktree_id, wanted.ids, wanted.shown) as placed:
        comments = [
            briefs.Comment(**dict(comment.spot) | dict(place), text=comment.text)
            for comment, place in placed
        ]
        review = Handover(
            worktree_id=wanted.worktree_id,
            topic="comments",
            comments=comments,
            session_id=wanted.session_id,
        )
        return call.services.tasks.hand_over(review, call.env)
