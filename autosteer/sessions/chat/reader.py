"""What one `claude` process says, as items of the conversation and facts for its session."""

from collections import deque
from collections.abc import Callable

from autosteer.agents.claude import notices
from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.facts import ChatFacts
from autosteer.agents.claude.reducer import Reducer
from autosteer.agents.claude.validation import Reading
from autosteer.agents.items import NoticeItem, TextItem, ToolItem, Update
from autosteer.sessions.chat.conversation import Conversation, Draft
from autosteer.sessions.chat.meter import Meter
from autosteer.sessions.model import TurnOutcome
from autosteer.system.model import Failure, new_id

LAST_MESSAGE_CHARACTERS = 500
ACTIVITY_CHARACTERS = 200


class Reader:
    """`arrived` is called on the reading thread, and the rest in the session's messages."""

    def __init__(self, conversation: Conversation, meter: Meter, wake: Callable[[], None]) -> None:
        self._meter = meter
        self.draft = Draft(conversation)
        self.heard = False
        self.idle = True
        self.in_turn = False  # something has happened that the user has not been told the end of
        self.failure: Failure | None = None
        self.last_message = ""
        self.activity = ""
        self._aborted = False
        self._reducer = Reducer(self.draft.find)
        self._unread: deque[wire.Wire] = deque()
        self._wake = wake
        self._woken = False

    @property
    def outcome(self) -> TurnOutcome:
        if self.failure:
            return "failed"
        return "done" if self.in_turn and not self._aborted else "stopped"

    def arrived(self, reading: Reading) -> None:
        self._unread.append(reading.message)
        if not self._woken:
            self._woken = True
            self._wake()

    def take(self) -> list[wire.Wire]:
        """All that has arrived: the busier the session, the more goes into one commit."""
        self._woken = False
        return [self._unread.popleft() for _ in range(len(self._unread))]

    def read(self, message: wire.Wire, facts: ChatFacts) -> ChatFacts:
        for update in self._reducer.feed(message):
            self._add(update)
            if isinstance(update, ToolItem) and isinstance(message, wire.User):
                facts = facts.after_tool(update, message.result)
        match message:
            case wire.Result():
                self._end_turn(message)
            case wire.Status(status="compacting"):
                self.activity = "Compacting"
        if turn := self._meter.read(message):
            self._add(turn)
        self.heard |= isinstance(message, wire.Init | wire.ControlResponse)
        return facts.after(message)

    def begin_turn(self) -> None:
        self.idle, self.in_turn, self.failure, self.activity = False, True, None, ""

    def _add(self, update: Update) -> None:
        self.draft.add(update)
        match update:
            case ToolItem(status="running"):
                self.activity = f"{update.name} {update.summary}"[:ACTIVITY_CHARACTERS].strip()
            case ToolItem():
                self.activity = ""
            case TextItem(kind="text", status="done", parent_id=None):
                self.last_message = update.text[:LAST_MESSAGE_CHARACTERS]
            case NoticeItem(level="error"):
                self.failure = Failure(code=update.code, message=update.text, hint=update.hint)

    def _end_turn(self, result: wire.Result) -> None:
        self._aborted = result.aborted
        if result.aborted:
            self._add(NoticeItem(id=new_id(), code="stopped", text="Stopped."))
        elif not result.is_error:
            self.failure = None
        elif not self.failure:
            self._add(notices.failed_turn(new_id(), result))
