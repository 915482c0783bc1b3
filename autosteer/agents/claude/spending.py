"""What Claude Code used: each API response, and the running totals that it reports."""

import time

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.prices import cost_of, family
from autosteer.agents.claude.reducer import time_of
from autosteer.agents.usage import Response, Tokens, Total, Totals


class Responses:
    """Lines of one response repeat its usage, and only the last event has its final output."""

    def __init__(self) -> None:
        self._streaming: dict[str | None, wire.Body] = {}

    def of(self, message: wire.Wire | None) -> Response | None:
        if isinstance(message, wire.Assistant):
            return _response(message.message, time_of(message))
        if not isinstance(message, wire.StreamEvent):
            return None
        event, parent = message.event, message.parent_tool_use_id
        if event.message:
            self._streaming[parent] = event.message
        elif event.usage and (begun := self._streaming.pop(parent, None)):
            return _response(begun, time.time(), output=event.usage.output_tokens or 0)
        return None


def _response(body: wire.Body, at: float, output: int | None = None) -> Response | None:
    usage = body.usage
    if not usage or not body.id or body.model == wire.NO_MODEL:
        return None
    tokens = Tokens(
        usage.input_tokens or 0,
        (usage.output_tokens or 0) if output is None else output,
        usage.cache_read_input_tokens or 0,
        usage.cache_creation_input_tokens or 0,
        usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0,
    )
    model = family(body.model)
    cost = None if usage.speed == "fast" else cost_of(model, tokens)  # Fast mode costs more.
    return Response(body.id, model, at, tokens, cost)


def totals_of(result: wire.Result) -> Totals:
    return {model: Total(**dict(usage)) for model, usage in result.models.items()}
