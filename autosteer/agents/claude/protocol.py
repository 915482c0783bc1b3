"""The messages that Claude Code sends and saves, as far as we read them.

A field with a default may be missing. Fields that are not named here are ignored.
"""

from typing import Annotated, Any, ClassVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

NO_MODEL = "<synthetic>"  # the model of a message that Claude Code wrote itself

Count = Annotated[int, Field(ge=0, lt=1 << 50)]
Amount = Annotated[float, Field(ge=0, lt=1e15)]


class Wire(BaseModel):
    model_config = ConfigDict(defer_build=True, frozen=True)
    expected: ClassVar[tuple[str, ...]] = ()  # today's versions always send these


class CamelWire(Wire):
    model_config = ConfigDict(alias_generator=to_camel)


def _named(*names: str, default: Any = None) -> Any:
    """A field that has one name in the live stream and another in a transcript."""
    return Field(default=default, validation_alias=AliasChoices(*names))


class Block(Wire):
    type: str = "text"
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    tool_use_id: str = ""
    content: Any = ""
    is_error: bool | None = None


class CacheWrites(Wire):
    ephemeral_1h_input_tokens: Count = 0


class Usage(Wire):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None  # both lifetimes together
    cache_creation: CacheWrites | None = None
    speed: str | None = None


class Body(Wire):
    id: str = ""
    model: str = ""
    content: str | list[Block]
    usage: Usage | None = None

    @property
    def blocks(self) -> list[Block]:
        return [Block(text=self.content)] if isinstance(self.content, str) else self.content


class Line(Wire):
    uuid: str = ""
    session_id: str = _named("session_id", "sessionId", default="")
    parent_tool_use_id: str | None = None
    timestamp: str | None = None


class Assistant(Line):
    expected = ("uuid", "session_id")
    message: Body
    error: str | None = None
    aborted: bool = _named("aborted", "isAbortedMidStream", default=False)
    withdraws: list[str] | None = _named("supersedes", "supersedesUuids")  # earlier lines


class User(Line):
    expected = ("uuid", "session_id")
    message: Body
    result: Any = _named("tool_use_result", "toolUseResult")
    synthetic: bool = _named("isSynthetic", "isMeta", "isCompactSummary", default=False)
    merged: list[str] = _named("mergedSendUuids", default=[])


class Delta(Wire):
    text: str = ""
    thinking: str = ""


class Event(Wire):
    type: str
    message: Body | None = None
    delta: Delta = Delta()
    usage: Usage | None = None


class StreamEvent(Wire):
    event: Event
    parent_tool_use_id: str | None = None


class ModelUsage(CamelWire):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cost_usd: Amount = _named("costUSD", default=0)
    cost_basis: str = ""


class Result(Line):
    expected = ("subtype", "is_error", "models", "duration_ms")
    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: list[str] = []
    terminal_reason: str | None = None
    duration_ms: Amount = 0
    models: dict[str, ModelUsage] = _named("modelUsage", default={})  # since the conversation began

    @property
    def aborted(self) -> bool:
        return (self.terminal_reason or "").startswith("aborted")


class Question(Wire):
    subtype: str
    tool_name: str = ""
    tool_use_id: str = ""
    input: dict[str, Any] = {}
    description: str | None = None
    decision_reason: str | None = None
    decision_reason_type: str | None = None
    requires_user_interaction: bool | None = None
    permission_suggestions: list[dict[str, Any]] | None = None

    @property
    def needs_person(self) -> bool:
        """A rule or hook of the user's, or Claude's own guard of sensitive files, has it ask."""
        marked = self.decision_reason_type in ("rule", "hook", "safetyCheck")
        return marked or bool(self.requires_user_interaction)


class ControlRequest(Wire):
    request_id: str
    request: Question


class Reply(Wire):
    request_id: str
    response: dict[str, Any] | None = None
    error: str | None = None


class ControlResponse(Wire):
    response: Reply


class ControlCancel(Wire):
    request_id: str


class Lifecycle(Wire):
    command_uuid: str
    state: str


class Reset(Line):
    pass


class Limit(CamelWire):
    status: str = "allowed"
    resets_at: Amount | None = None
    rate_limit_type: str | None = None
    utilization: Amount | None = None


class RateLimit(Wire):
    rate_limit_info: Limit


class Init(Line):
    expected = ("session_id", "model", "claude_code_version")
    model: str = ""
    claude_code_version: str = ""


class Status(Wire):
    status: str | None = None
    permission_mode: str | None = _named("permissionMode")


class StateChanged(Wire):
    state: str


class Retry(Line):
    attempt: int = 0
    max_retries: int = 0
    error_status: int | None = None
    error: str = ""


class Compaction(Wire):
    pre_tokens: Count = _named("pre_tokens", "preTokens", default=0)


class Compacted(Line):
    details: Compaction = _named("compact_metadata", "compactMetadata", default=Compaction())


class Task(Wire):
    task_id: str
    description: str = ""


class TasksChanged(Wire):
    tasks: list[Task]


class Remark(Line):
    """Something that Claude Code itself, not the model, has to say."""

    text: str = _named("content", "text", default="")
    withdraws: list[str] | None = _named("retracted_message_uuids")


class Quiet(Wire):
    """Known, and of no use to a reader. The trace has it."""


class Unknown(Wire):
    label: str
    raw: str


_REMARKS = (
    "informational local_command local_command_output model_fallback model_refusal_fallback "
    "model_refusal_no_fallback notification"
)
_QUIET = "active_goal auth_status keep_alive prompt_suggestion tool_progress tool_use_summary"
_QUIET_SYSTEM = (
    "commands_changed control_request_progress elicitation_complete files_persisted hook_progress "
    "hook_response hook_started memory_recall permission_denied plugin_install task_notification "
    "task_progress task_started task_updated thinking_tokens worker_shutting_down "
    "code_change_published post_turn_summary session_title_changed task_summary ui_invalidate "
    "vcs_state_changed"
)

# By `type`, or by `system/` and `subtype`.
MESSAGES: dict[str, type[Wire]] = {
    "assistant": Assistant,
    "user": User,
    "stream_event": StreamEvent,
    "result": Result,
    "control_request": ControlRequest,
    "control_response": ControlResponse,
    "control_cancel_request": ControlCancel,
    "command_lifecycle": Lifecycle,
    "conversation_reset": Reset,
    "rate_limit_event": RateLimit,
    "system/init": Init,
    "system/status": Status,
    "system/session_state_changed": StateChanged,
    "system/api_retry": Retry,
    "system/compact_boundary": Compacted,
    "system/background_tasks_changed": TasksChanged,
    **{f"system/{name}": Remark for name in _REMARKS.split()},
    **{f"system/{name}": Quiet for name in _QUIET_SYSTEM.split()},
    **dict.fromkeys(_QUIET.split(), Quiet),
}
