"""Commands for working with many projects."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autosteer.events.jobs import Job, JobControl
from autosteer.git.runner import printable
from autosteer.projects.discovery import recent_in_ccmanager, repositories_in
from autosteer.projects.folders import Folder
from autosteer.projects.model import Project
from autosteer.server.commands.projects import ProjectPath, add_project
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.system.errors import Problem
from autosteer.system.user_paths import user_folder

commands = Commands()

RECENT = 8


@commands.add("project.discover")
def discover(call: Call, wanted: ProjectPath) -> Job:
    """The job's output says what was added, and what could not be."""
    root = user_folder(wanted.path)
    known = {project.path: project for project in call.services.projects.all()}

    def work(job: JobControl) -> str:
        def add(folder: Path) -> Project | str:
            job.check_cancelled()
            job.progress(printable(str(folder)))
            try:
                path = ProjectPath.model_construct(path=str(folder))
                return known.get(str(folder)) or add_project(call, path)
            except Problem as problem:
                return printable(f"Skipped {folder}: {problem.message}")

        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(add, repositories_in(root, job.check_cancelled)))
        added = [result for result in results if isinstance(result, Project)]
        faults = [result for result in results if isinstance(result, str)]
        job.write("\n".join([*(f"{project.name}  {project.path}" for project in added), *faults]))
        if not added:
            hint = "\n".join(faults[:5]) or "Choose the folder that holds your clones."
            raise Problem(f"There is no repository in {root}.", hint, "not_found")
        return added[0].id

    return call.services.jobs.start("discover", f"Search {printable(root.name)}", work)


@commands.add("project.recent")
def recent(call: Call, _: Nothing) -> list[Folder]:
    """Repositories that were open before, in CCManager or here, and are not projects now."""
    services = call.services
    removed = services.database.read("SELECT path FROM projects WHERE hidden ORDER BY rowid DESC")
    paths = [*(Path(row[0]) for row in removed), *recent_in_ccmanager(Path.home())]
    known = {project.path for project in services.projects.all()}
    return [
        Folder(name=path.name, path=str(path), is_repository=True)
        for path in dict.fromkeys(paths)
        if str(path) not in known and os.path.lexists(path / ".git")
    ][:RECENT]
