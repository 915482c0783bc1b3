"""What a client asks for when it starts work."""

from typing import Annotated

from pydantic import AfterValidator, Field

from autosteer.sessions.model import SessionOptions
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.creation.creator import Origin

MAX_PROMPT_CHARACTERS = 1_000_000
MOST_FIXES = 20


def not_blank(text: str) -> str:
    if not text.strip():
        raise Problem("The prompt is empty.", "Say what the agent should do.", "bad_input")
    return text


Prompt = Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS), AfterValidator(not_blank)]


Dollars = Annotated[float, Field(gt=0, le=1_000_000, allow_inf_nan=False)]


class Worker(Model):
    """The agent of one attempt."""

    chat: str | None = None
    agent: str | None = None
    model: str | None = None
    program: str = ""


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
    fix: int = Field(default=0, ge=0, le=MOST_FIXES)
    """Check each turn's files, and hand a failure back to the agent this many times."""
    review_with: str | None = None
    """The agent that reviews its files once they pass the check."""
    budget: Dollars | None = None

    @property
    def names_an_agent(self) -> bool:
        return bool(self.chat or self.agent or self.shell)

    def each_agent(self) -> list[SessionOptions]:
        return [self]
