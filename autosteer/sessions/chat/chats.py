"""Chats that begin with a conversation: forked, moved, taken over or picked up."""

from pathlib import Path

from autosteer.agents.adapter import Summary
from autosteer.agents.adapters import DEFAULT
from autosteer.agents.items import NoticeItem
from autosteer.projects.start_folder import working_folder
from autosteer.sessions.chat.agents import options_of
from autosteer.sessions.chat.chat import Chat
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.forks import branched, fork_point, picked_up
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Changes, Env, SessionInfo, SessionOptions
from autosteer.sessions.sessions import Sessions
from autosteer.sessions.workplace import require_folder
from autosteer.system.model import new_id
from autosteer.worktrees.model import Worktree


class Chats:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._context = context
        self._transcripts = DEFAULT.transcripts

    def fork(self, chat: Chat, worktree: Worktree, item_id: str | None) -> Chat:
        """A copy up to and including a message; up to a prompt, that prompt is left out."""
        require_folder(Path(worktree.path))
        before = None
        if item_id:
            item = chat.conversation.get(item_id)
            before = item.position + (item.kind != "prompt")
        fields = branched(
            chat.info.copied_to(worktree.id, worktree.is_main),
            fork_point(chat.conversation, before),
        )
        moved = worktree.id != chat.info.worktree_id
        name = chat.info.name if moved else f"{chat.info.name[:190]} (fork)"
        fields |= {"name": name, "named": True, "providers": chat.info.providers}
        options = options_of(chat.info, self._context.projects.settings(worktree.project_id))
        fork = self._begin(worktree, options, fields, chat.conversation, before)
        self._context.providers.pass_on(chat.id, fork.id)
        return fork

    def succeed(
        self, info: SessionInfo, earlier: Chat | None, worktree: Worktree, options: SessionOptions
    ) -> Chat:
        """Return a new chat that shows another's conversation, which its own agent still lacks."""
        fields: Changes = {"name": options.name or info.name, "named": True}
        chat = self._begin(worktree, options, fields, earlier.conversation if earlier else None)
        text = f"{chat.info.agent_name} takes over from {info.agent_name}."
        chat.conversation.save([NoticeItem(id=new_id(), code="continued", text=text)])
        return chat

    def not_picked_up(self, worktree: Worktree, env: Env) -> list[Summary]:
        """Conversations that plain `claude` had in this worktree, newest first."""
        home = self._transcripts.home_of(self._context.environments.for_child(env))
        ours = {
            record.conversation_id
            for record in self._context.records.of("worktree_id", worktree.id)
        }
        folders = {Path(worktree.path), working_folder(worktree.path, worktree.folder)}
        found = (
            each
            for folder in folders
            for each in self._transcripts.conversations_in(home, folder, ours)
        )
        return sorted(found, key=lambda summary: -summary.changed_at)

    def pick_up(self, worktree: Worktree, conversation_id: str, env: Env) -> Chat:
        for record in self._context.records.of("project_id", worktree.project_id):
            if record.conversation_id == conversation_id and record.kind == "chat":
                return Chat(self._sessions.reopen(record.id, worktree))
        home = self._transcripts.home_of(self._context.environments.for_child(env))
        fields = picked_up(self._transcripts, home, conversation_id)
        chat = self._begin(worktree, SessionOptions(chat=DEFAULT.chat_id), fields)
        chat.catch_up()
        return chat

    def _begin(
        self,
        worktree: Worktree,
        options: SessionOptions,
        changes: Changes,
        source: Conversation | None = None,
        before: int | None = None,
    ) -> Chat:
        session = self._sessions.create(worktree, options)
        try:
            chat = Chat(session)
            chat.take_over(changes, source, before)
        except Exception:
            session.discard()
            raise
        return chat
