"""What every session needs from the layers below."""

from dataclasses import dataclass, field

from autosteer.events.bus import Bus
from autosteer.events.jobs import Jobs
from autosteer.events.scheduler import Scheduler
from autosteer.projects.projects import Projects
from autosteer.projects.trust import Trust
from autosteer.sessions.approvals import Approvals
from autosteer.sessions.callbacks import Callbacks
from autosteer.sessions.chat.pacing import Watchers
from autosteer.sessions.providers import Providers
from autosteer.sessions.records import Records
from autosteer.sessions.runs import Runs
from autosteer.sessions.workplace import Workplace
from autosteer.store.database import Database
from autosteer.system.environment import Environments
from autosteer.system.paths import Home
from autosteer.usage.ledger import Ledger
from autosteer.usage.limits import Limits


@dataclass(frozen=True)
class SessionContext:
    home: Home
    bus: Bus
    scheduler: Scheduler
    database: Database
    environments: Environments
    projects: Projects
    providers: Providers
    trust: Trust
    records: Records
    runs: Runs
    ledger: Ledger
    limits: Limits
    jobs: Jobs
    approvals: Approvals
    callbacks: Callbacks
    workplace: Workplace
    watchers: Watchers = field(default_factory=Watchers)
