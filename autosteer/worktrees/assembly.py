"""Building the project and worktree objects, which depend on each other in one order."""

from collections.abc import Callable, Mapping

from autosteer.config.settings import Settings
from autosteer.events.bus import Bus
from autosteer.events.jobs import Jobs
from autosteer.events.scheduler import Scheduler
from autosteer.projects.projects import Projects
from autosteer.projects.registry import Registry
from autosteer.projects.trust import Trust
from autosteer.store.database import Database
from autosteer.system.paths import Home
from autosteer.worktrees.catalog.catalog import Catalog
from autosteer.worktrees.catalog.live import LiveCounts
from autosteer.worktrees.catalog.records import Records
from autosteer.worktrees.confinement import Confinement
from autosteer.worktrees.context import Context
from autosteer.worktrees.worktrees import Worktrees


def assemble(
    home: Home,
    database: Database,
    settings: Settings,
    bus: Bus,
    scheduler: Scheduler,
    jobs: Jobs,
    env: Mapping[str, str],
    user_env: Callable[[], Mapping[str, str]],
) -> tuple[Projects, Trust, Worktrees]:
    """`env` is at hand at once; `user_env` adds the login shell's, and may wait for it."""
    registry = Registry(database, env)
    trust = Trust(registry, settings, database, bus)
    projects = Projects(registry, trust, settings, home, jobs, scheduler, bus)
    records = Records(database)
    catalog = Catalog(registry, trust, records, bus, home, user_env)
    confinement = Confinement(home, registry, projects, records, catalog, bus)
    live = LiveCounts(registry, projects, catalog, settings, scheduler, bus)
    context = Context(
        home,
        database,
        bus,
        scheduler,
        jobs,
        registry,
        projects,
        trust,
        records,
        catalog,
        confinement,
        user_env,
    )
    return projects, trust, Worktrees(context, live)
