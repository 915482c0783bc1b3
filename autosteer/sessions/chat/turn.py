"""How a chat's turn is going, as the agent's events tell."""

from autosteer.agents.chat import Activity, Answered, Awake, Progress
from autosteer.agents.items import NoticeItem, TextItem, ToolItem, Update
from autosteer.sessions.chat.conversation import Draft
from autosteer.sessions.model import TurnOutcome
from autosteer.system.model import Failure, new_id

LAST_MESSAGE_CHARACTERS = 500
ACTIVITY_CHARACTERS = 200


class TurnProgress:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._stopped = False
        self.heard = False
        self.idle = True
        self.in_turn = False  # something has happened that the user has not been told the end of
        self.failure: Failure | None = None
        self.last_message = ""
        self.activity = ""

    @property
    def outcome(self) -> TurnOutcome:
        if self.failure:
            return "failed"
        return "done" if self.in_turn and not self._stopped else "stopped"

    def begin(self) -> None:
        self.idle, self.in_turn, self.failure, self.activity = False, True, None, ""
        self._stopped = False

    def note(self, event: Progress) -> None:
        match event:
            case Awake():
                self.heard = True
            case Activity():
                self.activity = event.text
            case Answered():
                self._answered(event)
            case _:
                self._add(event)

    def _add(self, update: Update) -> None:
        self._draft.add(update)
        match update:
            case ToolItem(status="running"):
                self.activity = f"{update.name} {update.summary}"[:ACTIVITY_CHARACTERS].strip()
            case ToolItem():
                self.activity = ""
            case TextItem(kind="text", status="done", parent_id=None):
                self.last_message = update.text[:LAST_MESSAGE_CHARACTERS]
            case NoticeItem(level="error"):
                self.failure = Failure(code=update.code, message=update.text, hint=update.hint)

    def _answered(self, event: Answered) -> None:
        self._stopped = event.stopped
        if event.stopped:
            self._add(NoticeItem(id=new_id(), code="stopped", text="Stopped."))
        elif not event.failure:
            self.failure = None
        elif not self.failure:
            self._add(event.failure)
