"""Typed functions, registered once and served as `POST /api/<name>`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError

from autosteer.server.services import Services
from autosteer.system.environment import RUN_MARKER
from autosteer.system.errors import Problem
from autosteer.system.json_text import well_formed
from autosteer.system.model import Model

Handler = TypeVar("Handler", bound=Callable[..., object])


class Nothing(Model):
    """The input of a command that takes none."""


@dataclass(frozen=True)
class Call:
    services: Services
    env: Mapping[str, str] = field(repr=False)  # the client's own, as it sent it

    def child_env(self) -> dict[str, str]:
        return self.services.environments.for_child(self.env)

    def agent(self) -> str | None:
        """The session of the agent that started this CLI. The user's shell in a tab is no agent."""
        marker = self.env.get(RUN_MARKER)
        return self.services.sessions.agent_of_run(marker) if marker else None

    def require_person(self) -> None:
        if self.agent():
            raise Problem(
                "An agent cannot do this: it is for you to decide.",
                "Do it in the window, or from your own terminal.",
                "forbidden",
            )

    def require_same_budget(self, worktree_id: str) -> None:
        self.services.tasks.delegation.require_same_budget(worktree_id, self.agent())

    def require_person_to_run(self, text: str | None, in_shell: bool) -> None:
        """A shell runs what it is sent without asking, as an agent's terminal does after a `!`."""
        if in_shell or (text or "").lstrip().startswith("!"):
            self.require_person()


class Command:
    """A function `(call, input) -> output`, whose annotations are its schema."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        _, self.input, self.output = get_type_hints(function).values()

    @cached_property
    def _encoder(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.output)

    def run(self, call: Call, arguments: object) -> bytes:
        try:
            parsed = self.input.model_validate(well_formed(arguments), extra="forbid")
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise Problem(f"Bad input: {'; '.join(faults)}.", code="bad_input") from None
        except ValueError:
            raise Problem("Bad input: it is nested too deeply.", code="bad_input") from None
        try:
            return self._encoder.dump_json(self._function(call, parsed), by_alias=True)
        except Problem as problem:
            raise call.services.environments.explain(problem) from None


class Commands(dict[str, Command]):
    """The commands of one topic."""

    def add(self, name: str) -> Callable[[Handler], Handler]:
        def register(function: Handler) -> Handler:
            self[name] = Command(function)
            return function

        return register
