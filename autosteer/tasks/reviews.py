"""Another agent's review of a worktree, whose findings become suggested comments."""

import hashlib
from collections import defaultdict
from functools import partial
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.events.queueing import JobQueue
from autosteer.git.merging import scratch_checkout
from autosteer.git.predicting import as_if_committed
from autosteer.git.three_way import tree_of
from autosteer.sessions.chat.agents import ChatAgent, find_chat_agent
from autosteer.sessions.model import Env
from autosteer.sessions.reviewer import Reviewer, find_reviewer
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.tasks.findings import Finding, findings_in, question
from autosteer.tasks.records import TaskRecord
from autosteer.tasks.survey import Sources
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.review.comments import ReviewComment, Spot, read_lines
from autosteer.worktrees.review.comparing import Comparison
from autosteer.worktrees.review.following import QUOTED_CHARACTERS

PATCH_CHARACTERS = 400_000
REQUEST_CHARACTERS = 20_000


class Reviews:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._worktrees = sources.worktrees
        self._catalog = sources.worktrees.context.catalog
        self._queues: defaultdict[str, JobQueue] = defaultdict(JobQueue)  # by worktree

    def run(self, worktree_id: str, agent: str, env: Env, *, once: bool = False) -> list[Finding]:
        """With `once`, files that have had a review get no other."""
        context, entry = self._sources.sessions.context, self._catalog.current(worktree_id)
        project_id = entry.record.project_id
        program = find_chat_agent(context.projects.settings(project_id), agent).known_id
        env = context.environments.for_child(self._env_it_had(worktree_id, program, env))
        reviewer = find_reviewer(context, project_id, agent, env)
        work = partial(self._work, entry, reviewer, env, once)
        return context.jobs.run("review", f"{reviewer.name} reviews {entry.name}", work, project_id)

    def _env_it_had(self, worktree_id: str, program: str | None, offered: Env) -> Env:
        """Where an agent has worked already, its review goes to the provider that it had."""
        sources = self._sources
        for session in sources.agents_in(worktree_id):
            if session.info.program == program and session.env:
                return session.env
        task = sources.records.owner_of(worktree_id)
        past = sources.sessions.context.records.of("worktree_id", worktree_id)
        own = [each for each in past if each.program == program]
        if not (last := max(own, key=lambda each: each.changed_at, default=None)):
            return offered
        return sources.sessions.context.providers.for_successor(last, offered, bool(task))

    def _work(
        self, entry: Entry, agent: ChatAgent, env: Env, once: bool, job: JobControl
    ) -> list[Finding]:
        id, records = entry.record.id, self._sources.records
        job.update(worktree_id=id)
        with self._queues[id].turn(job):
            self._save_suggestions(id)
            worktree, git = entry.view(), self._catalog.reader(entry)
            task = None if worktree.is_main else records.adopt(worktree)
            self._catalog.recount(entry)
            if not (entry.changes and worktree.head and (checkout := entry.position.checkout)):
                raise Problem(f"{entry.name} has no changes to review.", code="bad_input")
            index = checkout.git_dir / "index"
            commit = as_if_committed(git, index, worktree.head, lambda _: True, whole=True)
            tree, attempt = tree_of(git, commit), task.attempt(id) if task else None
            if once and task and attempt and (attempt.reviewed == tree or task.cancelled_at):
                return []
            self._require_budget(task)
            # It works above a copy, so it loads nothing that the change has configured.
            folder = self._catalog.scratch / "stages" / new_id() / "files"
            prompt, changed = self._question(entry, task), [each.path for each in entry.changes]
            with scratch_checkout(git, folder, commit, True):
                job.progress("Reviewing")
                reviewer = Reviewer(self._sources.sessions.context, agent, worktree, env)
                reply = reviewer.ask(prompt, folder.parent, job, lambda: self._require_budget(task))
                found = [_in_the_tree(f, folder, changed) for f in findings_in(reply, agent.name)]
                made = [_suggestion(id, agent.name, each, folder, changed) for each in found]
            if task:  # In one write, so that no crash repeats the review or loses it.
                records.update_attempt(task.id, id, reviewed=tree, suggestions=made)
                self._save_suggestions(id)
            for comment in [] if task else made:
                self._worktrees.comments.save(comment, None, None)
            return found

    def _question(self, entry: Entry, task: TaskRecord | None) -> str:
        whole = self._worktrees.reading.patch(Comparison(worktree_id=entry.record.id))
        if len(patch := whole.decode(errors="replace")) > PATCH_CHARACTERS:
            cause = f"The changes of {entry.name} are over {PATCH_CHARACTERS:,} characters."
            raise Problem(cause, "Ask for a review of a part in a chat instead.", "too_large")
        wanted = self._sources.records.wanted(task.id) if task else None
        return question(wanted.prompt[:REQUEST_CHARACTERS] if wanted else "", patch, "files")

    def _require_budget(self, task: TaskRecord | None) -> None:
        if overrun := self._sources.budgets.overrun(
            self._sources.records.find(task.id) if task else None
        ):
            raise Problem(f"The review did not finish. {overrun.status}.", "Add to it.", "budget")

    def _save_suggestions(self, worktree_id: str) -> None:
        task = self._sources.records.owner_of(worktree_id)
        if task and (attempt := task.attempt(worktree_id)) and attempt.suggestions:
            for comment in attempt.suggestions:
                self._worktrees.comments.save(comment, None, None)
            self._sources.records.update_attempt(task.id, worktree_id, suggestions=[])


def _in_the_tree(finding: Finding, folder: Path, changed: list[str]) -> Finding:
    """It may name a file as it read it, or as the diff does."""
    starts = ("", f"{folder}/", f"{folder.name}/", "b/", "./")
    paths = (finding.path.removeprefix(start) for start in starts)
    path = next((each for each in paths if each in changed), finding.path.removeprefix(starts[1]))
    return finding.model_copy(update={"path": path})


def _suggestion(
    worktree_id: str, agent: str, finding: Finding, folder: Path, changed: list[str]
) -> ReviewComment:
    """One about a file that is not in Changes goes on the first that is, where it can be seen."""
    path, line, text = finding.path, finding.line, finding.text.strip()
    if path not in changed:
        path, line, text = changed[0], 1, f"{path}:{line}: {text}"
    lines = read_lines(folder, path)
    line = min(line, max(1, len(lines)))
    quote = "".join(f" {each[:QUOTED_CHARACTERS]}" for each in lines[line - 1 : line])
    # The same finding again is no second suggestion, and does not bring back a dismissed one.
    id = hashlib.sha256(ascii((worktree_id, agent, path, quote, text)).encode()).hexdigest()[:32]
    spot = Spot(id=id, path=path, first_line=line, line=line, quote=quote, suggested_by=agent)
    return ReviewComment(id=id, worktree_id=worktree_id, spot=spot, text=text)
