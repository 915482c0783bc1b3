"""Names for branches and messages for commits: Haiku's, with a local one that is there at once."""

import logging
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from autosteer.events.jobs import JobControl
from autosteer.git.refs import name_fault
from autosteer.sessions.side_requests import Claude
from autosteer.system.errors import Problem
from autosteer.system.words import plural
from autosteer.worktrees.model import FileChange

log = logging.getLogger(__name__)

WORDS = 5
LENGTH = 40
TITLE_CHARACTERS = 80
FILLER = frozenset(
    {"a", "an", "and", "can", "for", "in", "of", "on", "please", "that", "the", "to", "you"}
)
HAIKU_SECONDS = 30
VERBS = {"added": "Add", "deleted": "Remove", "renamed": "Move"}


def title_for(prompt: str) -> str:
    line = " ".join(prompt.lstrip()[:500].partition("\n")[0].split())
    return line if len(line) <= TITLE_CHARACTERS else f"{line[: TITLE_CHARACTERS - 1].rstrip()}…"


def branch_for(prompt: str) -> str:
    words = [word for word in re.findall(r"[^\W_]+", prompt[:500].lower()) if word not in FILLER]
    return "-".join(words[:WORDS])[:LENGTH].rstrip("-") or "task"


def better_branch_for(prompt: str, claude: Claude, job: JobControl) -> str | None:
    question = (
        "Name a git branch for the task below, without doing the task: a prefix such as feat/, "
        f"fix/, docs/ or chore/, then two to four words joined by dashes.\n\n{prompt[:4000]}"
    )
    answer = _ask_haiku(question, "branchName", claude, job)
    name = re.sub(r"[^a-z0-9/_-]+", "-", answer.lower()).strip("-/")
    return name if name and len(name) <= 60 and not name_fault(name) else None


def message_for(files: Sequence[FileChange]) -> str:
    statuses = {file.status for file in files}
    verb = VERBS.get(statuses.pop(), "Update") if len(statuses) == 1 else "Update"
    names = [PurePosixPath(" ".join(file.path.split())).name for file in files]
    if len(names) > 3:
        names = [*names[:2], plural(len(names) - 2, "more file")]
    return f"{verb} {' and '.join(filter(None, [', '.join(names[:-1]), *names[-1:]]))}"


def better_message_for(sketch: str, claude: Claude) -> str | None:
    question = (
        "Write the commit message for the change below, in the style of the recent ones: a subject "
        f"of at most 72 characters, and a short body only if the reason is not obvious.\n\n{sketch}"
    )
    return _ask_haiku(question, "message", claude).replace("\0", "").strip() or None


def _ask_haiku(question: str, field: str, claude: Claude, job: JobControl | None = None) -> str:
    """Empty if it fails."""
    schema = {"type": "object", "properties": {field: {"type": "string"}}, "required": [field]}
    try:
        on_cancel = job.on_cancel if job else None
        answer = claude.ask(question, schema, HAIKU_SECONDS, on_cancel).get(field)
    except (Problem, OSError) as error:
        log.info("Haiku gave no %s: %s", field, error)
        return ""
    return answer if isinstance(answer, str) else ""
