"""Brings in the Electron AutoSteer's work, where it lies. A second time adds only what is new."""

import hashlib
import logging
import time
import uuid
from pathlib import Path

from autosteer.agents.adapters import TRANSCRIBED
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import Item, NoticeItem, PromptItem, TextItem
from autosteer.agents.table import CLAUDE
from autosteer.importers.electron_files import ElectronFiles, OldProject, OldTab
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env, Mode, SessionRecord
from autosteer.sessions.sessions import Sessions
from autosteer.store.ui_state import UiState
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Model, new_id
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.worktrees import Worktrees

log = logging.getLogger(__name__)

# Bypassing was that app's only way to approve anything, so it is not taken as a choice.
_KEPT_MODES: dict[str, Mode] = {"plan": "plan", "acceptEdits": "acceptEdits"}
_FIXED_TABS = {"terminal-tab": "terminal", "changes-tab": "changes"}


class Imported(Model):
    worktrees: int = 0
    sessions: int = 0  # new ones
    problems: list[str] = []


class Importer:
    def __init__(
        self, worktrees: Worktrees, sessions: Sessions, ui_state: UiState, context: SessionContext
    ) -> None:
        self._worktrees = worktrees
        self._sessions = sessions
        self._ui_state = ui_state
        self._context = context

    def on_first_run(self, env: Env) -> None:
        """The page finds the outcome under `imported`, and reports it once."""
        if "imported" not in self._ui_state.load():
            try:
                outcome = self.run(env)
            except Problem as problem:
                outcome = Imported(problems=[str(problem)])
            self._ui_state.save({"imported": outcome.model_dump()})

    def run(self, client_env: Env) -> Imported:
        files = ElectronFiles(self._context.home)
        worktrees, sessions = 0, 0
        problems: list[str] = []
        for project in files.projects:
            env = self._context.environments.for_child(client_env)
            try:
                worktree = self._worktree(files, project, env, problems)
                sessions += self._tabs(files, project, worktree, env)
                worktrees += 1
            except Exception as error:  # The first start runs this, and must go on.
                problems.append(f"{project.branch_name} was not imported. {as_problem(error)}")
        for line in problems:
            log.warning("Import: %s", line)
        return Imported(worktrees=worktrees, sessions=sessions, problems=problems)

    def _worktree(
        self, files: ElectronFiles, project: OldProject, env: Env, problems: list[str]
    ) -> Worktree:
        folder, clone = files.folders(project)
        if not (folder / ".git").exists():
            if not (clone / ".git").exists():
                raise Problem(
                    f"Its folder {folder} is gone.", "Put it back, then run `autosteer import`."
                )
            problems.append(
                f"{folder} is gone, so the chats of {project.branch_name} are in {clone}."
            )
            folder = clone
        return self._worktrees.locate(self._context.projects.add(folder, env).id, str(folder))

    def _tabs(self, files: ElectronFiles, project: OldProject, worktree: Worktree, env: Env) -> int:
        ids = {
            tab.id: hashlib.sha256(tab.id.encode()).hexdigest()[:12] for tab in files.tabs(project)
        }
        new = [tab for tab in files.tabs(project) if not self._context.records.get(ids[tab.id])]
        for tab in new:
            self._chat(files, tab, ids[tab.id], worktree, env)
        if new and len(new) == len(ids):
            selected = (ids | _FIXED_TABS).get(project.active_tab or "")
            self._ui_state.save(
                {f"order:{worktree.id}": list(ids.values()), f"tab:{worktree.id}": selected}
            )
        return len(new)

    def _chat(
        self, files: ElectronFiles, tab: OldTab, id: str, worktree: Worktree, env: Env
    ) -> None:
        context, mode = self._context, files.mode(tab)
        settings = context.projects.settings(worktree.project_id).settings
        transcripts = TRANSCRIBED[CLAUDE.id].transcripts
        record = SessionRecord(
            id=id,
            name=(tab.title or "New chat")[:200],
            named=bool(tab.title),
            kind="chat",
            agent=CLAUDE.id,
            project_id=worktree.project_id,
            worktree_id=worktree.id,
            branch=worktree.branch,
            path=worktree.path,
            conversation_id=files.conversation_id(tab),
            agent_home=str(transcripts.home_of(env)),
            mode=_KEPT_MODES.get(str(mode), "default"),
            model=settings.default_model,
            chat=ChatFacts(
                directories=files.directories(tab, Path(worktree.path)),
                max_turns=settings.max_turns,
            ),
            created_at=tab.created_at.timestamp() if tab.created_at else time.time(),
        )
        context.records.save(record)
        if not transcripts.find_transcript(record.agent_home, record.conversation_id):
            Conversation(id, context.database, context.bus).save([*_what_is_left(tab, record)])
        self._sessions.chat(self._sessions.reopen(id).id).catch_up()


def _what_is_left(tab: OldTab, record: SessionRecord) -> list[Item]:
    items: list[Item] = [
        PromptItem(id=str(uuid.uuid4()), text=message.content, status="sent")
        if message.role == "user"
        else TextItem(id=new_id(), text=message.content, status="done")
        for message in tab.messages
    ]
    if record.conversation_id and not items:
        text = "Claude Code no longer has this tab's conversation."
        hint = "It deletes them after 30 days. A message starts a new one."
        items.append(NoticeItem(id=new_id(), code="no_transcript", text=text, hint=hint))
    return items
