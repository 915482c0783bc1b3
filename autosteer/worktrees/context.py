"""What every part of this package needs from the layers below."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from autosteer.events.bus import Bus
from autosteer.events.jobs import Jobs
from autosteer.events.scheduler import Scheduler
from autosteer.projects.projects import Projects
from autosteer.projects.registry import Registry
from autosteer.projects.trust import Trust
from autosteer.store.database import Database
from autosteer.system.paths import Home
from autosteer.worktrees.catalog.catalog import Catalog
from autosteer.worktrees.catalog.records import Records
from autosteer.worktrees.checks.standby import Standby
from autosteer.worktrees.confinement import Confinement
from autosteer.worktrees.lease import Leases

Env = Mapping[str, str]


@dataclass(frozen=True)
class Context:
    home: Home
    database: Database
    bus: Bus
    scheduler: Scheduler
    jobs: Jobs
    registry: Registry
    projects: Projects
    trust: Trust
    records: Records
    catalog: Catalog
    confinement: Confinement
    user_env: Callable[[], Env]
    """For work that no client asked for. It may wait for the login shell."""
    leases: Leases = field(default_factory=Leases)
    standby: Standby = field(default_factory=Standby)
