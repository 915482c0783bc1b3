"""Reads a line as well as it can be read: strictly, else leniently, else in part."""

import copy
import json
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from autosteer.agents.claude.protocol import MESSAGES, Unknown, Wire

Level = Literal["strict", "relaxed", "partial", "unknown"]

RAW_KEPT = 100_000
_SALVAGE_ROUNDS = 3


class Reading(NamedTuple):
    raw: Any
    message: Wire
    level: Level = "strict"
    faults: tuple[str, ...] = ()


def validate(raw: Any) -> Reading:
    if not isinstance(raw, dict):
        return _unknown(raw, "not a message", "It is not a JSON object.")
    label = str(raw.get("type"))
    label = f"system/{raw.get('subtype')}" if label == "system" else label
    model = MESSAGES.get(label)
    if not model:
        return _unknown(raw, label, f"The type {label[:100]} is not known.")
    try:
        message = model.model_validate(raw, strict=True)
        faults = tuple(f"{n}: missing" for n in model.expected if n not in message.model_fields_set)
        return Reading(raw, message, "relaxed" if faults else "strict", faults)
    except ValidationError as error:
        faults = tuple(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:10])
    rest = raw
    for attempt in range(_SALVAGE_ROUNDS):
        try:
            return Reading(
                raw, model.model_validate(rest), "partial" if attempt else "relaxed", faults
            )
        except ValidationError as error:
            rest = _without(rest, [each["loc"] for each in error.errors()])
    return _unknown(raw, label, *faults)


def _without(raw: dict[str, Any], places: list[tuple[int | str, ...]]) -> dict[str, Any]:
    """A place may name members of a union on its way. One that has a deeper fault is kept."""
    rest = copy.deepcopy(raw)
    doomed, passed = [], set()
    for place in places:
        chain: list[tuple[Any, int | str]] = []
        value: Any = rest
        for step in place:
            if (isinstance(value, dict) and step in value) or (
                isinstance(value, list) and isinstance(step, int)
            ):
                chain.append((value, step))
                value = value[step]  # type: ignore[index]
        doomed += chain[-1:]
        passed |= {(id(holder), step) for holder, step in chain[:-1]}
    for holder, step in doomed:
        if (id(holder), step) not in passed:
            if isinstance(holder, dict):
                holder.pop(step, None)
            else:
                holder[step] = {}
    return rest


def _unknown(raw: Any, label: str, *faults: str) -> Reading:
    text = raw if isinstance(raw, str) else json.dumps(raw, indent=2, ensure_ascii=False)
    return Reading(raw, Unknown(label=label[:100], raw=text[:RAW_KEPT]), "unknown", faults)
