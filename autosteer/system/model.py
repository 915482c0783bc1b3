"""The base of every type that crosses the API."""

import uuid
from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from autosteer.system.errors import Problem


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


ModelT = TypeVar("ModelT", bound=Model)


def revised(model: ModelT, changes: Mapping[str, object]) -> ModelT:
    """A copy with new values. Unlike `model_copy`, it refuses a wrong name or type."""
    return model.model_validate({**vars(model), **changes}, extra="forbid") if changes else model


class Failure(Model):
    """A `Problem` as data."""

    code: str
    message: str
    hint: str = ""

    @classmethod
    def of(cls, problem: Problem) -> "Failure":
        return cls(code=problem.code, message=problem.message, hint=problem.hint)

    def problem(self) -> Problem:
        return Problem(self.message, self.hint, self.code)


def new_id() -> str:
    return uuid.uuid4().hex[:12]
