"""What a client asks for when it starts work."""

from typing import Annotated

from pydantic import AfterValidator, Field

from autosteer.sessions.model import SessionOptions
from autosteer.system.errors import Problem

MAX_PROMPT_CHARACTERS = 1_000_000


def _not_blank(text: str) -> str:
    if not text.strip():
        raise Problem("The prompt is empty.", "Say what the agent should do.", "bad_input")
    return text


Prompt = Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS), AfterValidator(_not_blank)]


class NewSession(SessionOptions):
    worktree_id: str
    prompt: Prompt | None = None


class NewTask(SessionOptions):
    project_id: str
    prompt: Prompt
    branch: str | None = None  # named after the prompt when absent
    base: str | None = None
