"""What the protocols share that are JSON-RPC in both directions, with a message on each line."""

import json
import logging
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from autosteer.agents.chat import Awake, Call, ChatProtocol, Event, Heard, Json, MustSend, Reply
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import UnknownItem
from autosteer.agents.secrets import Secrets
from autosteer.system.json_text import ANOTHER_SHAPE, json_or_text
from autosteer.system.model import new_id

log = logging.getLogger(__name__)

Result = TypeVar("Result")
RpcId = int | str

UNKNOWN_METHOD = -32601
INVALID_PARAMS = -32602
RAW_CHARACTERS = 20_000


@dataclass(frozen=True)
class RpcError:
    code: object
    message: str
    data: object = None


OnResult = Callable[[Json], Iterable[Event]]
OnError = Callable[[RpcError], Iterable[Event]]


class JsonRpcChat(ChatProtocol):
    def __init__(self, name: str, env: Mapping[str, str]) -> None:
        super().__init__(name, Secrets(env))
        self._awaited: dict[str, tuple[OnResult, OnError]] = {}

    @abstractmethod
    def notified(self, method: str, params: Json, facts: ChatFacts) -> Iterable[Event]:
        """A method that it does not know gives no event."""

    @abstractmethod
    def asked(self, id: RpcId, method: str, params: Json) -> Iterable[Event]:
        """A method that it does not know gets `refusal`."""

    @abstractmethod
    def streamed_in(self, method: str, params: Json) -> tuple[str, ...]:
        """Return the keys that lead to a piece of streamed text in the params, if there is one."""

    def ask(self, method: str, params: Json, then: OnResult, otherwise: OnError) -> MustSend:
        """The reply's events come from `read`, in order with all else that the agent says.

        A result of another shape than `then` expects goes to `otherwise` as an error.
        """
        id = new_id()
        self._awaited[id] = (then, otherwise)
        return MustSend(_line(id=id, method=method, params=params))

    def hear(self, line: bytes) -> Heard:
        match raw := json_or_text(line):
            case {"method": str(method), "params": dict(params)} if "id" not in raw:
                return Heard(raw, raw, piece=_text_at(params, self.streamed_in(method, params)))
            case {"method": str()}:
                return Heard(raw, raw)
            case {"id": id, "error": error} if error is not None:
                cause = self.secrets.hidden_in(_error(error).message)
                return Heard(raw, raw, Reply(str(id), {}, cause))
            case {"id": id}:
                return Heard(raw, raw, Reply(str(id), raw.get("result") or {}, None))
        return Heard(raw, None, level="unknown", faults=("It is not JSON-RPC.",), kind="broken")

    def read(self, message: Any, facts: ChatFacts) -> Iterator[Event]:
        match message:
            case {"method": str(method)}:
                yield from self._read_method(method, message, facts)
            case {"id": str(id)} if id in self._awaited:
                yield Awake()
                yield from _read_reply(message, *self._awaited.pop(id))

    def redacted(self, raw: Any) -> bytes:
        match raw:
            case {"method": str(method), "params": dict(params)}:
                if keys := self.streamed_in(method, params):
                    masked = _changed(raw, ("params", *keys), self.secrets.chunk)
                    return self.secrets.redacted(masked, is_whole=False)
        return self.secrets.redacted(raw)

    def _read_method(self, method: str, message: Json, facts: ChatFacts) -> Iterator[Event]:
        params = message.get("params") or {}
        try:
            if "id" in message:
                yield from self.asked(message["id"], method, params)
            else:
                yield from self.notified(method, params, facts)
        except ANOTHER_SHAPE as error:
            log.warning("Could not read %.80s: %s", method, type(error).__name__)
            if "id" in message:
                yield refusal(message["id"], INVALID_PARAMS)
            yield self.unknown(method, message)

    def unknown(self, label: str, raw: object) -> UnknownItem:
        text = json.dumps(json.loads(self.secrets.redacted(raw)), indent=2, ensure_ascii=False)
        return UnknownItem(id=new_id(), label=label[:200], text=text[:RAW_CHARACTERS])


def call(method: str, params: Json | None, parse: Callable[[Json], Result]) -> Call[Result]:
    id = new_id()
    return Call(id, method, _line(id=id, method=method, params=params), parse)


def notification(method: str, params: Json | None = None) -> MustSend:
    return MustSend(_line(method=method) if params is None else _line(method=method, params=params))


def result(id: RpcId, value: Json) -> MustSend:
    return MustSend(_line(id=id, result=value))


def refusal(id: RpcId, code: int = UNKNOWN_METHOD) -> MustSend:
    return MustSend(_line(id=id, error={"code": code, "message": "AutoSteer cannot answer this."}))


def nothing(_: object) -> Iterable[Event]:
    return ()


def _line(**fields: object) -> Json:
    return {"jsonrpc": "2.0", **fields}


def _read_reply(message: Json, then: OnResult, otherwise: OnError) -> Iterator[Event]:
    if message.get("error") is not None:
        yield from otherwise(_error(message["error"]))
        return
    try:
        yield from then(message.get("result") or {})
    except ANOTHER_SHAPE:
        yield from otherwise(RpcError(INVALID_PARAMS, "Its answer has a form that we cannot read."))


def _error(said: object) -> RpcError:
    if not isinstance(said, dict):
        return RpcError(None, str(said))
    return RpcError(said.get("code"), str(said.get("message", "")), said.get("data"))


def _text_at(value: Any, keys: tuple[str, ...]) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else None


def _changed(value: Any, keys: tuple[str, ...], change: Callable[[Any], Any]) -> Any:
    if not keys:
        return change(value)
    if not isinstance(value, dict) or keys[0] not in value:
        return value
    return value | {keys[0]: _changed(value[keys[0]], keys[1:], change)}
