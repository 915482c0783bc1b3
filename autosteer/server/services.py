"""Builds the objects of every layer, once, and hands each what it needs."""

import logging
import os
from pathlib import Path

from autosteer import __version__
from autosteer.config.settings import Settings
from autosteer.events.bus import Bus
from autosteer.events.jobs import Jobs
from autosteer.events.scheduler import Scheduler
from autosteer.importers.electron import Importer
from autosteer.reactions.auto_approval import AutoApproval
from autosteer.reactions.budget_guard import BudgetGuard
from autosteer.reactions.counting import Counting
from autosteer.reactions.hibernation import Hibernation
from autosteer.reactions.keep_awake import KeepAwake
from autosteer.reactions.live_trust import LiveTrust
from autosteer.reactions.notifications import Notifications
from autosteer.reactions.queue_notices import QueueNotices
from autosteer.reactions.resumption import Resumption
from autosteer.reactions.retention import Retention
from autosteer.reactions.status_hooks import StatusHooks
from autosteer.server.access import Access
from autosteer.server.lifetime import Lifetime
from autosteer.server.logs import Logs
from autosteer.sessions.approvals import Approvals
from autosteer.sessions.callbacks import Callbacks
from autosteer.sessions.chat.chats import Chats
from autosteer.sessions.context import SessionContext
from autosteer.sessions.providers import Providers
from autosteer.sessions.records import Records
from autosteer.sessions.runs import Runs
from autosteer.sessions.sessions import Sessions
from autosteer.sessions.workplace import Workplace
from autosteer.store.database import Database
from autosteer.store.ui_state import UiState
from autosteer.system.desktop import IS_MAC
from autosteer.system.environment import Environments, for_user_program
from autosteer.system.paths import Home
from autosteer.tasks.continuing import Continuations
from autosteer.tasks.queue.queue import Queue
from autosteer.tasks.survey import sources_of
from autosteer.tasks.tasks import Tasks
from autosteer.tasks.turns import TurnLog
from autosteer.usage.ledger import Ledger
from autosteer.usage.limits import Limits
from autosteer.worktrees.assembly import assemble

log = logging.getLogger(__name__)


class Services:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.environments = Environments()
        self.bus = bus = Bus()
        self.logs = Logs(home, bus)
        log.info("AutoSteer %s is starting as process %d", __version__, os.getpid())
        self.scheduler = scheduler = Scheduler()
        self.database = database = Database(home.database)
        self.jobs = Jobs(bus, scheduler, home.outputs)
        self.settings = Settings(home, Path.home(), bus)
        self.ui_state = UiState(database)
        self.access = Access()
        self.lifetime = Lifetime(self._has_work)
        self.projects, self.trust, self.worktrees = assemble(
            home,
            database,
            self.settings,
            bus,
            scheduler,
            self.jobs,
            for_user_program(os.environ),
            lambda: self.environments.for_child(os.environ),
        )
        self.approvals = Approvals(database, self.projects)
        self.callbacks = Callbacks()
        self.context = context = SessionContext(
            home=home,
            bus=bus,
            scheduler=scheduler,
            database=database,
            environments=self.environments,
            projects=self.projects,
            providers=Providers(self.environments, self.worktrees.context.user_env),
            trust=self.trust,
            records=Records(database),
            runs=Runs(database),
            ledger=Ledger(database, bus),
            limits=Limits(bus),
            jobs=self.jobs,
            approvals=self.approvals,
            callbacks=self.callbacks,
            workplace=Workplace(self.worktrees),
        )
        self.sessions = Sessions(context)
        self.task_sources = sources = sources_of(self.worktrees, self.sessions, self.settings)
        self.tasks = Tasks(sources)
        self.turn_log = TurnLog(sources, self.tasks.board)
        self.chats = Chats(self.sessions, context)
        self.continuations = Continuations(self.worktrees, self.sessions, self.chats)
        self.sessions.load()
        self.tasks.remover.close_trashed_sessions()
        self.retention = Retention(self.sessions, self.worktrees.trash, context)
        self.live_trust = LiveTrust(self.sessions, context)
        self.hibernation = Hibernation(self.sessions, context)
        self.counting = Counting(self.sessions, context)
        self.resumption = Resumption(self.sessions, context)
        self.importer = Importer(self.worktrees, self.sessions, self.ui_state, context)
        self.importer.on_first_run(os.environ)
        self.status_hooks = StatusHooks(self.sessions, context)
        self.auto_approval = AutoApproval(self.sessions, context)
        self.keep_awake = KeepAwake(bus, scheduler) if IS_MAC else None
        self.notifications = Notifications(self.sessions, context)
        self.queue_notices = QueueNotices(sources, self.notifications)
        self.budget_guard = BudgetGuard(sources, self.counting)
        self.turn_log.recover()
        self.queue = Queue(sources, self.tasks, self.turn_log)

    def close(self) -> None:
        log.info("Stopping")
        self.queue.dispatcher.close()
        self.turn_log.close()
        self.worktrees.set_ups.is_closing = True
        running = self.jobs.running()
        for job in running:
            self.jobs.cancel(job.id)
        self.sessions.shut_down()
        self.live_trust.close()
        self.counting.catch_up()
        self.turn_log.catch_up()
        self.status_hooks.close()
        for job in running:
            self.jobs.wait(job.id, timeout=10)
        self.context.workplace.await_checkpoints()
        self.worktrees.close()
        self.database.close()

    def _has_work(self) -> bool:
        live = any(info.pid or info.working for info in self.sessions.infos())
        # Only this process knows the environment that a hibernating terminal is to wake in.
        live = live or any(each.info.asleep and each.env for each in self.sessions.all())
        planned = self.resumption.planned.at or self.queue.dispatcher.has_work
        return live or bool(self.jobs.running() or planned or self.worktrees.pulls.has_work)
