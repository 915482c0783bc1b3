"""Starting work, and forgetting a project: each either happens whole or leaves nothing."""

import time
from functools import partial
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.sessions.chat.agents import agent_of_chat
from autosteer.sessions.model import SHELL, Env, SessionInfo, SessionOptions, SessionRecord
from autosteer.sessions.reviewer import find_reviewer
from autosteer.sessions.side_requests import Claude, claude_of
from autosteer.system.errors import Problem
from autosteer.system.model import new_id, revised
from autosteer.system.words import some_of
from autosteer.tasks import links
from autosteer.tasks.board import Board
from autosteer.tasks.conversations import copy_conversations
from autosteer.tasks.delegation import Delegation, Descent
from autosteer.tasks.drafts import Drafts
from autosteer.tasks.for_the_sandboxed import Clerk
from autosteer.tasks.handover import Handover, as_handed, message_for
from autosteer.tasks.model import NewSession, NewTask, NewWorktree
from autosteer.tasks.naming import better_branch_for, branch_for, title_for
from autosteer.tasks.pricing import require_a_price, require_reports
from autosteer.tasks.records import AttemptRecord, TaskRecord
from autosteer.tasks.removal import Remover
from autosteer.tasks.survey import Sources
from autosteer.tasks.task import Task
from autosteer.worktrees.creation.set_up import SetUpChanged
from autosteer.worktrees.model import Worktree, WorktreeDestroyed


def new_record(task: NewTask, attempts: list[AttemptRecord], descent: Descent) -> TaskRecord:
    return TaskRecord(
        id=attempts[0].worktree_id,
        project_id=task.project_id,
        title=task.name or title_for(task.prompt),
        attempts=attempts,
        parent_id=descent.parent_id,
        depth=descent.depth,
        mode=task.mode,
        fix=task.fix,
        review_with=task.review_with,
        budget=task.budget,
    )


def _is_queued(task: Task) -> bool:
    return task.stage == "queued" or (bool(task.planned) and task.stage != "cancelled")


class Tasks:
    def __init__(self, sources: Sources) -> None:
        self._worktrees = worktrees = sources.worktrees
        self._sessions = sessions = sources.sessions
        self._environments = sessions.context.environments
        self._context = worktrees.context
        self._projects = self._context.projects
        self._records = sources.records
        self._task_environments = sources.environments
        self._drafts = Drafts(sessions)
        self.board = Board(sources)
        self.delegation = Delegation(self._records, worktrees, sessions)
        self.remover = Remover(worktrees, sessions)
        self._context.bus.subscribe(SetUpChanged, self._on_set_up)
        self._context.bus.subscribe(WorktreeDestroyed, self._on_destroyed)

    def start(self, task: NewTask, env: Env, agent: str | None = None) -> SessionInfo:
        """A new worktree, with a session that works on the prompt once that is set up.

        `agent` is the session that asks for it, if no person does.
        """
        task, descent = self.delegation.hand_down(task, agent)
        return self._drafts.once(task, partial(self._start, task, descent, env))

    def checked(self, task: NewTask, descent: Descent, env: Env) -> NewTask:
        """Raise what would keep it from starting, or return it with its agent named."""
        project = self._projects.get(task.project_id)
        start = self._worktrees.wanted_folder(project.id, task)
        task = self._sessions.check(project.id, Path(project.path), start, task, env)
        above = self._records.lineage(self._records.find(descent.parent_id))
        if task.budget or any(each.budget for each in above):
            require_a_price(self._projects.settings(project.id), task)
        if task.review_with:
            for_child = self._environments.for_child(env)
            find_reviewer(self._sessions.context, project.id, task.review_with, for_child)
        if task.fix:
            self._worktrees.checks.require_configured(project.id)
        return task

    def _start(self, task: NewTask, descent: Descent, env: Env) -> SessionInfo:
        task, id = self.checked(task, descent, env), new_id()
        named, is_hint = self.named(task, env)
        attempt = AttemptRecord(worktree_id=id, last_turn="done" if task.shell else "stopped")
        environment = {"environment": self._task_environments.fingerprint_of(env)}
        self._task_environments.give(id, env)
        self._records.add([(revised(new_record(named, [attempt], descent), environment), named)])
        self.board.begin(id, "Starting")
        try:
            worktree = self.new_worktree(named, env, is_hint, id)
            info = self.begin(worktree, task, named.prompt, env, bool(worktree.set_up))
        except Exception:
            if not self._context.records.find(id) or self._worktrees.abandon(id):
                self._records.delete(id)
            raise
        finally:
            self.board.end(id)
        suggests = self._projects.settings(task.project_id).worktree.suggest_with_haiku
        if named.rename and suggests and (claude := self._claude_of(info, env)):
            work = partial(self._rename, worktree, task.prompt, claude)
            self._context.jobs.start("naming", f"Name {worktree.branch}", work, task.project_id)
        return info

    def new_worktree(
        self, wanted: NewWorktree, env: Env, is_hint: bool = False, id: str | None = None
    ) -> Worktree:
        env = self._environments.for_child(env)
        worktree = self._worktrees.create(
            wanted.project_id, wanted.branch or "", wanted, env, is_hint, id
        )
        if wanted.copy_conversations:
            source = self._projects.get(wanted.project_id).path
            self._context.jobs.start(
                "copy",
                "Copy Claude's conversations",
                lambda _: copy_conversations(source, worktree.path, worktree.folder, env),
                wanted.project_id,
            )
        return worktree.model_copy(
            update={"set_up": self._worktrees.set_ups.start(worktree.id, env)}
        )

    def hand_over(self, wanted: Handover, env: Env) -> SessionInfo:
        agent = self._open_agent(wanted) or self._last_record(wanted.worktree_id)
        is_sandboxed = agent and agent.mode == "sandboxed"
        clerk = Clerk(self._worktrees, self._sessions) if is_sandboxed else None
        child_env = self._environments.for_child(env)
        text = message_for(self._worktrees, wanted, child_env, clerk)
        if wanted.topic != "blocker":
            return self._tell_agent(wanted, text, env)
        handed = as_handed(self._worktrees, wanted.worktree_id, child_env)
        info = self._tell_agent(wanted, text, env)
        self._context.catalog.annotate(wanted.worktree_id, blocker=handed)
        return info

    def _open_agent(self, wanted: Handover) -> SessionInfo | None:
        here = [s for s in self._sessions.infos() if s.worktree_id == wanted.worktree_id]
        agents = [s for s in here if s.agent != SHELL and wanted.session_id in (None, s.id)]
        if wanted.session_id and not agents:
            raise Problem("That session is not an agent in this worktree.", code="not_found")
        return max(agents, key=lambda info: info.changed_at, default=None)

    def _last_record(self, worktree_id: str) -> SessionRecord | None:
        records = self._sessions.context.records.of("worktree_id", worktree_id)
        used = [record for record in records if record.agent != SHELL]
        return max(used, key=lambda record: record.changed_at, default=None)

    def _tell_agent(self, wanted: Handover, text: str, env: Env) -> SessionInfo:
        if agent := self._open_agent(wanted):
            session = self._sessions.get(agent.id)
            session.send(text, session.env or env)  # Also one that has failed keeps its provider.
            return session.info
        if last := self._last_record(wanted.worktree_id):
            in_a_task = not self._worktrees.get(wanted.worktree_id).is_main
            env = self._sessions.context.providers.for_successor(last, env, in_a_task)
        elif task := self._records.owner_of(wanted.worktree_id):
            env = self._task_environments.renewed(self._task_environments.given(task.id), env)
        new = NewSession(worktree_id=wanted.worktree_id, prompt=text)
        return self.add_session(new.model_copy(update=self._last_agent_of(wanted.worktree_id)), env)

    def _last_agent_of(self, worktree_id: str) -> dict[str, str]:
        """Return the options for the agent that had this work, so that no other gets it."""
        if not (last := self._last_record(worktree_id)):
            return {}
        mode = {"mode": last.mode} if last.mode == "sandboxed" else {}
        if last.kind == "terminal":
            return {"agent": last.agent, **mode}
        return {"chat": agent_of_chat(self._projects.settings(last.project_id), last).id, **mode}

    def run_command(self, worktree_id: str, name: str | None, env: Env) -> SessionInfo:
        """Run the command in a shell of its own, which replaces the one that ran it last."""
        worktree = self._worktrees.get(worktree_id)
        project_id, folder = worktree.project_id, Path(worktree.path)
        self._context.trust.require_settings(project_id, folder, "project.runCommands")
        known = self._projects.settings(project_id).project.run_commands
        if not (found := next((each for each in known if name in (None, each.name)), None)):
            names = ", ".join(each.name for each in known)
            raise Problem(
                f"This project has no Run command {name or ''}".strip() + ".",
                f"It has {names}." if known else "Add one to `project.runCommands`.",
                "not_found",
            )
        options = SessionOptions(shell=True, name=f"Run: {found.name}"[:200])
        for session in self._sessions.all():
            info = session.info
            if (info.worktree_id, info.name, info.agent) == (worktree_id, options.name, SHELL):
                session.discard()
        at_the_top = worktree.model_copy(update={"folder": ""})  # It is written for that.
        return self.begin(at_the_top, options, found.command, env)

    def add_session(self, wanted: NewSession, env: Env) -> SessionInfo:
        return self._drafts.once(wanted, partial(self._add_session, wanted, env))

    def _add_session(self, wanted: NewSession, env: Env) -> SessionInfo:
        worktree = self._worktrees.get(wanted.worktree_id)
        top = Path(worktree.path)
        wanted = self._sessions.check(worktree.project_id, top, worktree.folder, wanted, env)
        self.require_within_budget(worktree.id, wanted)
        return self.begin(worktree, wanted, wanted.prompt, env)

    def require_within_budget(self, worktree_id: str, options: SessionOptions) -> None:
        """Refuse a further agent whose work the budget of this worktree's task could not count."""
        for task in self._records.lineage(self._records.owner_of(worktree_id)):
            if task.budget and not options.shell:
                require_a_price(self._projects.settings(task.project_id), options)

    def require_countable(self, task: TaskRecord) -> None:
        """Refuse a budget for a task that has an agent which reports no usage."""
        family = self._records.family(task)
        for info in self._sessions.infos():
            is_own = any(each.attempt(info.worktree_id) for each in family)
            if is_own and info.agent != SHELL and (info.pid or not info.fixed):
                require_reports(info.program)
        for attempt in (each for member in family for each in member.attempts if each.pending):
            require_reports(attempt.worker.program)

    def remove_project(self, project_id: str, confirmed: bool) -> None:
        project = self._projects.get(project_id)
        live = [s for s in self._sessions.infos() if s.project_id == project.id and s.pid]
        jobs = [job for job in self._context.jobs.running() if job.project_id == project.id]
        stopped = [f"its running sessions ({len(live)})"] * bool(live)
        stopped += [f"'{job.title}'" for job in jobs if job.worktree_id]
        queued = [t for t in self.board.now().tasks if t.project_id == project.id and _is_queued(t)]
        stopped += [f"its queued tasks ({len(queued)})"] * bool(queued)
        if stopped and not confirmed:
            message = f"Removing {project.name} stops {some_of(stopped, 5)}."
            raise Problem(message, code="needs_consent")
        for task in queued:  # Else they would start when the project is next added.
            self._records.update(task.id, cancelled_at=time.time(), cancellation=None)
        self._sessions.unload(project.id)
        for job in jobs:
            self._context.jobs.cancel(job.id)
        for job in jobs:
            self._context.jobs.wait(job.id)
        self._projects.remove(project.id)

    def begin(
        self,
        worktree: Worktree,
        options: SessionOptions,
        prompt: str | None,
        env: Env,
        awaits_set_up: bool = False,
    ) -> SessionInfo:
        session = self._sessions.create(worktree, options)
        try:
            if awaits_set_up:
                session.update(awaits_set_up=True)
            if (prompt or options.attachments) and session.info.kind == "chat":
                self._sessions.chat(session.id).submit(prompt or "", env, options.attachments)
            elif prompt:
                session.send(prompt, env)
            elif session.info.kind == "terminal":
                session.start(env)
        except Exception:
            session.discard()
            raise
        return session.info

    def named(self, task: NewTask, env: Env) -> tuple[NewTask, bool]:
        """Follow the task's link and give it a branch.

        It also returns whether any name like that one will do.
        """
        name, found = branch_for(task.prompt), dict[str, object]()
        if link := links.leading_link(task.prompt):
            git = self._context.registry.present(task.project_id).repository.git(
                self._environments.for_child(env)
            )
            self._context.trust.require_programs(task.project_id, git)
            linked = links.follow_link(link, task.prompt, git)
            name, found = linked.name, {"prompt": linked.prompt, "rename": False}
            if linked.branch:
                found |= {"branch": task.branch or linked.branch, "fetch": False}
                found |= {"base": linked.source or linked.branch, "parent": linked.parent}
        if task.branch:
            found["rename"] = False
        is_hint = not task.branch and "branch" not in found
        return task.model_copy(update=found | {"branch": name} if is_hint else found), is_hint

    def _claude_of(self, session: SessionInfo, env: Env) -> Claude | None:
        return claude_of(self._sessions.context, session, self._environments.for_child(env))

    def _rename(self, worktree: Worktree, prompt: str, claude: Claude, job: JobControl) -> None:
        name = better_branch_for(prompt, claude, job)
        if worktree.set_up and worktree.set_up.job_id:  # It was told the first name.
            self._context.jobs.wait(worktree.set_up.job_id)
        job.check_cancelled()
        if name and worktree.branch and not self._worktrees.get(worktree.id).missing:
            self._worktrees.improve_name(worktree.id, worktree.branch, name)

    def _on_destroyed(self, event: WorktreeDestroyed) -> None:
        """Expiry has no caller that could delete its sessions' files."""
        self._context.scheduler.submit(partial(self._sessions.delete_files, event.worktree_id))

    def _on_set_up(self, event: SetUpChanged) -> None:
        """A retry, or going on without set-up, brings back the agents that it had stopped."""
        if event.set_up and event.set_up.state == "failed":
            return
        for session in self._sessions.all():
            info = session.info
            if info.worktree_id == event.worktree_id and info.awaits_set_up and not info.working:
                session.retry_later(event.env)
