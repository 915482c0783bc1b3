"""What an agent waits for, and what a person answers."""

import time
from typing import Any, Literal

from pydantic import Field

from autosteer.agents.patches import ProposedChange
from autosteer.system.errors import Problem
from autosteer.system.model import Model

RequestKind = Literal["permission", "question", "plan", "trust", "dialog"]
Outcome = Literal["open", "allowed", "denied", "answered", "withdrawn"]
# What a tool does, which picks its view. `delegate` starts a subagent, `ask` opens a request that
# shows all there is to see, and `todo` keeps the list of to-dos.
ToolCategory = Literal[
    "read", "edit", "execute", "search", "fetch", "delegate", "ask", "todo", "other"
]


class Option(Model):
    label: str
    description: str = ""


class Question(Model):
    question: str
    header: str = ""
    multiple: bool = False
    options: list[Option] = []


class Grant(Model):
    """Something that allowing a request can allow from then on."""

    label: str  # exactly what it adds, and where
    update: dict[str, Any] = {}  # in the agent's own terms
    lasts: Literal["run", "chat", "always"] = Field(default="run", exclude=True)
    """`chat` means that a chat gives it to each new process, which a terminal does not."""


class Request(Model):
    id: str
    kind: RequestKind
    text: str  # the command, path or question itself
    detail: str = ""  # a plan as Markdown, what trusting would run, or the agent's reason
    tool: str | None = None
    category: ToolCategory = "other"
    input: dict[str, Any] = {}
    questions: list[Question] = []
    grants: list[Grant] = []
    partial: bool = False  # the screen it was read from does not show all of it
    judging: bool = False  # auto-approval has it, so it needs nobody yet
    verdict: str = ""  # why auto-approval left it to a person
    opened_at: float = Field(default_factory=time.time)
    change: ProposedChange | None = None  # what it would do to the file that is on disk
    needs_person: bool = False  # the agent says that no program may answer it


class Answer(Model):
    decision: Literal["allow", "deny", "answer"]
    text: str = ""  # the reason for a denial, or the reply to a single question
    answers: dict[str, str] = {}  # by question; several choices are joined with ", "
    grant: int | None = Field(default=None, ge=0)  # which of the request's grants to add

    def to(self, questions: list[Question]) -> list[str]:
        """Return the reply to each, none of which may be empty."""
        texts = [self.answers.get(each.question, self.text) for each in questions]
        if not all(text.strip() for text in texts):
            raise Problem("The answer is empty.", "Pick an option or type one.", "bad_input")
        return texts

    @property
    def outcome(self) -> Outcome:
        outcomes: dict[str, Outcome] = {"allow": "allowed", "deny": "denied", "answer": "answered"}
        return outcomes[self.decision]
