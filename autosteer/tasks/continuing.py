"""Letting another agent take over a session's work, with its conversation and its files."""

from contextlib import suppress
from functools import partial
from itertools import takewhile
from pathlib import Path

from autosteer.agents.items import Item, PromptItem, is_notice
from autosteer.events.mailbox import Mailbox
from autosteer.sessions.chat.chats import Chats
from autosteer.sessions.chat.launching import RECAP_ITEMS, is_border
from autosteer.sessions.model import SHELL, Env, SessionInfo, SessionOptions
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.tasks import briefs
from autosteer.worktrees.model import FileChange
from autosteer.worktrees.review.comparing import Comparison
from autosteer.worktrees.worktrees import Worktrees


class Continuations:
    def __init__(self, worktrees: Worktrees, sessions: Sessions, chats: Chats) -> None:
        self._worktrees = worktrees
        self._sessions = sessions
        self._chats = chats
        self._mailbox = Mailbox(sessions.context.scheduler)  # so that a double click starts one
        self._successors: dict[str, str] = {}

    def continue_with(self, session_id: str, options: SessionOptions, env: Env) -> SessionInfo:
        return self._mailbox.ask(partial(self._continue, session_id, options, env))

    def _continue(self, session_id: str, options: SessionOptions, env: Env) -> SessionInfo:
        source = self._sessions.get(session_id)
        info = source.info
        self._require_at_rest(info)
        worktree = self._worktrees.get(info.worktree_id)
        if not options.mode:  # It asks whatever the settings say, or stays as narrow as it was.
            mode = info.mode if info.mode in ("plan", "sandboxed") else "default"
            options = options.model_copy(update={"mode": mode})
        top = Path(worktree.path)
        options = self._sessions.check(info.project_id, top, worktree.folder, options, env)
        earlier = self._sessions.chat(info.id) if info.kind == "chat" else None
        items = list(earlier.conversation.all()) if earlier else []
        unsent = _left_unsent(items) if info.error else []
        prompts = [item for item in items if isinstance(item, PromptItem)]
        if earlier and not (unsent or any(prompt.status == "sent" for prompt in prompts)):
            raise Problem("That chat has nothing to continue.", "Start a new one.", "bad_input")
        text = briefs.take_over(
            info.agent_name,
            cause=info.error.message if info.error else "",
            screen="" if earlier else source.read(),
            first_prompt=_first_request(items),
            unread=[prompt.text for prompt in unsent] or info.unsent,
            changes=self._changes(worktree.id),
            parent=worktree.parent,
        )
        chat = self._chats.succeed(info, earlier, worktree, options)
        try:
            chat.submit(text, env, [file.id for prompt in unsent for file in prompt.attachments])
        except Exception:
            self._sessions.get(chat.id).discard()
            raise
        self._successors[info.id] = chat.id
        with suppress(Problem):  # It was closed meanwhile.
            source.hand_on()
        return chat.info

    def _require_at_rest(self, info: SessionInfo) -> None:
        if info.agent == SHELL:
            raise Problem("A shell has no conversation to continue.", code="bad_input")
        if info.working:
            cause = f"'{info.name}' is still working."
            raise Problem(cause, "Stop it, or let it finish, before another agent takes over.")
        for other in self._sessions.infos():
            if other.id == self._successors.get(info.id) and other.working:
                cause = f"{other.agent_name} has already taken over, and is working."
                raise Problem(cause, "Its chat is in another tab of this worktree.")

    def _changes(self, worktree_id: str) -> list[FileChange] | None:
        with suppress(Problem):  # The agent is told to look for itself.
            return [*self._worktrees.reading.changes(Comparison(worktree_id=worktree_id))]
        return None


def _first_request(items: list[Item]) -> str:
    """Return the first prompt since any `/clear`, if our record may not reach back to it."""
    since = [*takewhile(lambda item: not is_border(item), reversed(items))][::-1]
    if len(since) < RECAP_ITEMS * 9 // 10:  # The new chat adds some items of its own.
        return ""
    sent = (item.text for item in since if isinstance(item, PromptItem) and item.status == "sent")
    return next((text for text in sent if text.split()[:1] != ["/clear"]), "")


def _left_unsent(items: list[Item]) -> list[PromptItem]:
    """Return the prompts that a failure kept from the agent, since the last that it read.

    Those of an agent that it took over from are in its first prompt already.
    """
    own = takewhile(lambda item: not is_notice(item, "continued"), reversed(items))
    prompts = (item for item in own if isinstance(item, PromptItem))
    return list(takewhile(lambda prompt: prompt.status == "unsent", prompts))[::-1]
