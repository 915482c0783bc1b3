"""What a client asks for when it starts work."""

from typing import Annotated

from pydantic import AfterValidator, Field

from autosteer.sessions.model import SessionOptions
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.creation.creator import Origin

MAX_PROMPT_CHARACTERS = 1_000_000


def not_blank(text: str) -> str:
    if not text.strip():
        raise Problem("The prompt is empty.", "Say what the agent should do.", "bad_input")
    return text


Prompt = Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS), AfterValidator(not_blank)]


class FromDraft(Model):
    draft_key: str = Field(default="", max_length=100)  # the same draft starts only one session


class NewSession(SessionOptions, FromDraft):
    worktree_id: str
    prompt: Prompt | None = None


class NewWorktree(Origin):
    project_id: str
    branch: str | None = None
    copy_conversations: bool = False


class NewTask(SessionOptions, NewWorktree, FromDraft):
    """Without a branch, it is named after the prompt."""

    prompt: Prompt
    rename: bool = False
    """Let Haiku find that branch a better name, once the task has started."""
