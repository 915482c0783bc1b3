"""Each stream's tables, and the events that change them."""

from collections.abc import Callable

from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.items import Append, Item
from autosteer.config.schema import Config
from autosteer.config.settings import SettingsChanged
from autosteer.events.jobs import Job, JobChanged, JobRemoved
from autosteer.projects.model import Project, ProjectChanged, ProjectRemoved
from autosteer.reactions.notifications import Notice
from autosteer.server.logs import Logged, LogLine
from autosteer.server.services import Services
from autosteer.server.streams import records
from autosteer.server.streams.stream import Change, Stream, append, put, remove
from autosteer.sessions.chat.agents import AgentTraits
from autosteer.sessions.chat.clipping import clip
from autosteer.sessions.model import (
    ItemsChanged,
    ItemsRemoved,
    SessionChanged,
    SessionInfo,
    SessionRemoved,
)
from autosteer.system.model import Model
from autosteer.tasks.task import QueueInfo, Task, TasksChanged
from autosteer.usage.ledger import UsageChanged
from autosteer.usage.reports import Scope, Spent, sums
from autosteer.worktrees.files.drafts import DraftChanged, UnsavedEdit
from autosteer.worktrees.model import Worktree, WorktreeChanged, WorktreeRemoved
from autosteer.worktrees.review.comments import CommentsChanged, ReviewComment


class SettingsRow(Model):
    id: str = "global"
    config: Config
    problems: list[str]


class AppTables(Model):
    projects: list[Project]
    jobs: list[Job]
    settings: list[SettingsRow]
    agents: list[AgentTraits]


class WorktreeTables(Model):
    worktrees: list[Worktree]
    comments: list[ReviewComment]
    edits: list[UnsavedEdit]


class SessionTables(Model):
    sessions: list[SessionInfo]


class ChatTables(Model):
    items: list[Item]
    queued: list[Item]
    """Prompts that wait, however old. Their changes come as changes to `items`."""


class TaskTables(Model):
    tasks: list[Task]
    queue: list[QueueInfo]


class CostTables(Model):
    costs: list[Spent]  # of each worktree, its closed sessions included


class LogTables(Model):
    logs: list[LogLine]


class NoticeTables(Model):
    notices: list[Notice]


def app(services: Services) -> Stream:
    def row(config: Config, problems: list[str]) -> SettingsRow:
        return SettingsRow(config=config, problems=[*problems, *services.database.problems()])

    def snapshot() -> AppTables:
        return AppTables(
            projects=services.projects.at_hand(),
            jobs=services.jobs.all(),
            settings=[row(services.settings.current(), services.settings.problems())],
            agents=list(map(AgentTraits.of, ADAPTERS.values())),
        )

    return Stream(
        snapshot,
        {
            ProjectChanged: lambda event: [put("projects", event.project)],
            ProjectRemoved: lambda event: [remove("projects", event.project_id)],
            JobChanged: lambda event: [put("jobs", event.job)],
            JobRemoved: lambda event: [remove("jobs", event.job_id)],
            SettingsChanged: lambda event: [put("settings", row(event.config, event.problems))],
        },
    )


def worktrees(services: Services) -> Stream:
    def snapshot() -> WorktreeTables:
        comments = services.worktrees.comments.all()
        edits = services.worktrees.files.drafts.all()
        return WorktreeTables(worktrees=services.worktrees.all(), comments=comments, edits=edits)

    def edited(event: DraftChanged) -> list[Change]:
        return [put("edits", event.edit) if event.edit else remove("edits", event.id)]

    def commented(event: CommentsChanged) -> list[Change]:
        gone = [remove("comments", each) for each in event.gone]
        return [*gone, *(put("comments", each) for each in event.present)]

    return Stream(
        snapshot,
        {
            CommentsChanged: commented,
            DraftChanged: edited,
            WorktreeChanged: lambda event: [put("worktrees", event.worktree)],
            WorktreeRemoved: lambda event: [remove("worktrees", event.worktree_id)],
        },
        services.worktrees.watched(),
    )


def sessions(services: Services) -> Stream:
    def changed(event: SessionChanged) -> list[Change]:
        return [] if event.session.closed else [put("sessions", event.session)]

    return Stream(
        lambda: SessionTables(sessions=services.sessions.infos()),
        {
            SessionChanged: changed,
            SessionRemoved: lambda event: [remove("sessions", event.session_id)],
        },
    )


def chat(services: Services, id: str) -> Stream:
    session = services.sessions.chat(id)

    def changed(event: ItemsChanged) -> list[Change]:
        return [
            append("items", u.id, u.text, u.revision) if isinstance(u, Append) else put("items", u)
            for u in (event.updates if event.session_id == session.id else [])
        ]

    def removed(event: ItemsRemoved) -> list[Change]:
        return [remove("items", each) for each in event.ids if event.session_id == session.id]

    def snapshot() -> ChatTables:
        conversation = session.conversation
        queued = [clip(item) for item in conversation.unfinished() if item.kind == "prompt"]
        return ChatTables(items=conversation.page()[0], queued=queued)

    watching = services.context.watchers.watching(session.id)
    return Stream(snapshot, {ItemsChanged: changed, ItemsRemoved: removed}, watching)


def tasks(services: Services) -> Stream:
    def snapshot() -> TaskTables:
        picture = services.tasks.board.now()
        return TaskTables(tasks=picture.tasks, queue=[picture.queue])

    def changed(event: TasksChanged) -> list[Change]:
        gone = [remove("tasks", each) for each in event.gone]
        return [*gone, *(put("tasks", each) for each in event.changed), put("queue", event.queue)]

    return Stream(snapshot, {TasksChanged: changed}, services.tasks.board.watched())


def costs(services: Services) -> Stream:
    def spent(worktree_id: str | None) -> list[Spent]:
        return sums(services.database, Scope(worktree_id=worktree_id), "worktree")

    def changed(event: UsageChanged) -> list[Change]:
        return [put("costs", row) for id in event.worktree_ids for row in spent(id)]

    return Stream(lambda: CostTables(costs=spent(None)), {UsageChanged: changed})


def logs(services: Services) -> Stream:
    return Stream(
        lambda: LogTables(logs=list(services.logs.recent)),
        {Logged: lambda event: [put("logs", event.line)]},
    )


def notifications(services: Services) -> Stream:
    return Stream(
        lambda: NoticeTables(notices=services.notifications.unanswered()),
        {Notice: lambda notice: [put("notices", notice)]},
    )


STREAMS: dict[str, Callable[..., Stream]] = {
    "/ws/app": app,
    "/ws/worktrees": worktrees,
    "/ws/sessions": sessions,
    "/ws/sessions/<id>": chat,
    "/ws/tasks": tasks,
    "/ws/traces/<id>": records.trace,
    "/ws/usage": records.usage,
    "/ws/costs": costs,
    "/ws/logs": logs,
    "/ws/notifications": notifications,
}
# The UI gets a type for every row of these.
TABLES = [
    records.UsageTables,
    records.TraceTables,
    AppTables,
    WorktreeTables,
    SessionTables,
    ChatTables,
    TaskTables,
]
