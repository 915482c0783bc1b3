"""Creating a worktree. The intent is stored first, so that a failure or crash can be undone."""

import logging
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.git.checkouts import Checkout, linked_git_dirs, list_checkouts
from autosteer.git.crypt import expect_keys, share_keys, with_keys
from autosteer.git.merging import PARALLEL_CHECKOUT
from autosteer.git.programs import CHECKOUT_HOOKS
from autosteer.git.refs import clash, read_refs
from autosteer.git.remotes import fetch_briefly
from autosteer.git.runner import Git, printable
from autosteer.projects.names import first_free, folder_name, patterned_folder
from autosteer.projects.registry import ProjectRecord
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.creation import copied_files
from autosteer.worktrees.creation.bringing import (
    BaseWork,
    base_checkout,
    bring,
    describe_work,
    source_of_changes,
)
from autosteer.worktrees.creation.files_above import mirror_above
from autosteer.worktrees.creation.plan import Plan, new_branch, plan
from autosteer.worktrees.creation.set_up import SCRIPTS
from autosteer.worktrees.creation.starting import folder_within, nearest_folder
from autosteer.worktrees.scripts import is_configured, run_script

log = logging.getLogger(__name__)


class Origin(Model):
    """Where a new worktree's files come from."""

    base: str | None = None
    parent: str | None = None
    """What it is measured against and merged into, if that is not its base."""
    fetch: bool = True
    copy_claude: bool = True
    """The instructions and settings of all agents that are not in git."""
    folder: str | None = None
    """Where its sessions start. By default that is `cwd`, or else where its base's do."""
    cwd: str | None = None
    """Where the command ran, in any of the project's checkouts."""
    bring_changes: bool = False
    """Copy what is uncommitted in the base's checkout."""


class Creator:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._registry = context.registry
        self._records = context.records
        self._catalog = context.catalog
        self._write_locks = context.registry.write_locks

    def create(
        self,
        id: str,
        project_id: str,
        name: str,
        is_hint: bool,
        origin: Origin,
        env: Env,
        job: JobControl,
    ) -> Record:
        """A name that `is_hint` gives way to a free one, which is chosen as it is taken."""
        branch = self.free_branch_name(project_id, name) if is_hint else name
        project = self._registry.present(project_id)
        git, base = project.repository.git(env), origin.base or None
        wanted = self.wanted_folder(project_id, origin)
        warnings = self._fetch(project, git, branch, base, job) if origin.fetch else []
        record = None
        try:
            with ThreadPoolExecutor(1) as pool, ExitStack() as locked:
                locked.enter_context(self._write_locks[project_id])
                job.check_cancelled()
                branch = self.free_branch_name(project_id, name) if is_hint else name
                refs = pool.submit(read_refs, git)
                checkouts = list_checkouts(project.repository, env)
                chosen = plan(git, refs.result(), checkouts, branch, base)
                source = (
                    source_of_changes(checkouts, chosen, branch) if origin.bring_changes else None
                )
                if source:  # They were made on its commit, however far ahead the remote is.
                    chosen = replace(chosen, branch_at=source.head)
                chosen = replace(chosen, parent=origin.parent or chosen.parent)
                commit = chosen.branch_at or f"refs/heads/{branch}"
                self._context.trust.require_hooks_at(project_id, git, commit, CHECKOUT_HOOKS)
                record = self._store_intent(id, project, branch, chosen, wanted)
                self._context.confinement.inherit(record, commit)
                if is_configured(self._context, project_id, "worktreeHooks.pre_creation"):
                    locked.close()
                    self._ask_hook(project, record, env, job)
                    locked.enter_context(self._write_locks[project_id])
                finding = pool.submit(self._find_files, record, checkouts, origin, env)
                _check_out(git, record, chosen, job, locked)
            target, brought = self._disarmed(project_id, Path(record.path), env), None
            if source:
                job.progress("Bringing the uncommitted work")
                brought, left = bring(
                    self._disarmed(project_id, source.path, env), target, checkouts
                )
                warnings += left
            folder = nearest_folder(target, wanted)
            if folder != wanted:
                warnings.append(_lacking(record, wanted, folder, origin))
            with ThreadPoolExecutor(1) as pool:
                guarding = pool.submit(expect_keys, target)
                if found := finding.result():
                    warnings += self._copy_files(record, found, env, job)
            guarding.result()
            if origin.copy_claude:
                warnings += self._mirror_above(project, Path(record.path), env)
            job.check_cancelled()
            if warnings:
                self._catalog.annotate(record.id, warning=" ".join(warnings))
            self._admit(record, folder=folder, brought=brought)
        except Exception:
            if record:
                self.roll_back(record)
            raise
        return record

    def free_branch_name(self, project_id: str, wanted: str) -> str:
        """`wanted`, or a name like it, that clashes with no branch and with none being made."""
        refs = read_refs(self._registry.git(project_id))
        taken = [*refs.local, *refs.remote, *(name.partition("/")[2] for name in refs.remote)]
        records = self._records.of_project(project_id)
        taken += [each.branch for each in records if each.state == "creating" and each.branch]
        # No suffix gets `feat/x` past a branch `feat`.
        if len(clash(wanted, taken) or wanted) < len(wanted):
            wanted = wanted.replace("/", "-")
        return first_free(wanted, lambda name: clash(name, taken))

    def wanted_folder(self, project_id: str, origin: Origin) -> str:
        """Whether the base has it is known only once that is checked out."""
        if origin.folder is None and origin.cwd is None:
            live = (entry.record for entry in self._catalog.entries(project_id))
            return next((r.folder for r in live if origin.base and r.branch == origin.base), "")
        repository = self._registry.present(project_id).repository
        checkouts = list_checkouts(repository, self._registry.env)
        return folder_within(repository.root, checkouts, origin.folder or "", origin.cwd)

    def base_work(self, project_id: str, base: str | None, env: Env) -> BaseWork:
        repository = self._registry.present(project_id).repository
        git = repository.git(env)
        with suppress(Problem):  # Creating the worktree says what is wrong.
            chosen = new_branch(git, read_refs(git), base)
            source = base_checkout(list_checkouts(repository, env), chosen)
            if source and chosen.parent:
                return describe_work(self._disarmed(project_id, source.path, env), chosen.parent)
        return BaseWork()

    def recover(self) -> None:
        """Keep each worktree that git had finished when the server died, and undo the others."""
        for project in self._registry.all():
            for record in self._records.of_project(project.id):
                if record.state == "creating" and project.repository.exists:
                    try:
                        self._recover(project, record)
                    except (Problem, OSError) as error:
                        log.warning("Cannot tidy up %s: %s", record.path, error)

    def roll_back(self, record: Record) -> None:
        """Remove a worktree that holds no work, and its branch if we made that."""
        repository = self._registry.get(record.project_id).repository
        git, folder = repository.git(self._registry.env), Path(record.path)
        with self._write_locks[record.project_id]:
            git_dir = linked_git_dirs(repository).get(folder)
            for made in filter(None, (folder, git_dir)):
                shutil.rmtree(made, ignore_errors=True)
            with suppress(OSError):
                folder.parent.rmdir()
            branch, start = record.branch, record.branched_at
            if branch and start and read_refs(git).local.get(branch) == start:
                git.run("branch", "-D", "--", branch, ok=(0, 1))
            self._records.delete(record.id)

    def _admit(self, record: Record, **fields: object) -> None:
        self._catalog.amend(record, state="live", **fields)

    def _disarmed(self, project_id: str, folder: Path, env: Env) -> Git:
        return self._context.trust.disarmed(project_id, Git(folder, env))

    def _fetch(
        self, project: ProjectRecord, git: Git, branch: str, base: str | None, job: JobControl
    ) -> list[str]:
        refs = read_refs(git)
        if not refs.remote or not (source := plan(git, refs, [], branch, base).source):
            return []
        job.progress(f"Fetching {source}")
        reason = fetch_briefly(self._context.trust.disarmed(project.id, git), source)
        stale = f"Could not fetch {source} ({reason}), so this starts from the last copy of it."
        return [stale] if reason else []

    def _ask_hook(self, project: ProjectRecord, record: Record, env: Env, job: JobControl) -> None:
        job.progress("Running the pre_creation hook")
        root = project.repository.root
        result = run_script(self._context, "worktreeHooks.pre_creation", record, root, env, job)
        result.check("The pre_creation hook", "No worktree was made.")

    def _find_files(
        self, record: Record, checkouts: list[Checkout], origin: Origin, env: Env
    ) -> copied_files.Found | None:
        """They come from the main checkout. For agents, those of the base's checkout go first."""
        main = [c.path for c in checkouts if c.is_main and c.exists]
        of_base = [c.path for c in checkouts if c.branch and c.branch == record.parent and c.exists]
        if not (sources := [Git(path, env) for path in dict.fromkeys(of_base + main)]):
            return None
        patterns = self._context.projects.settings(record.project_id).project.copy_files
        return copied_files.find(sources[-1], patterns, sources * origin.copy_claude)

    def _copy_files(
        self, record: Record, found: copied_files.Found, env: Env, job: JobControl
    ) -> list[str]:
        job.progress("Copying files")
        installs = any(is_configured(self._context, record.project_id, each) for each in SCRIPTS)
        return copied_files.copy_into(Git(Path(record.path), env), found, installs)

    def _mirror_above(self, project: ProjectRecord, folder: Path, env: Env) -> list[str]:
        own = (self._context.home.workspaces / project.folder).resolve()
        home = Path(env.get("HOME", os.devnull)).resolve()
        lacking = mirror_above(project.repository.root, folder, own, home)
        named = some_of([printable(str(file)) for file in lacking], 5) if lacking else ""
        return [f"Claude does not read {named} from this folder."] * bool(lacking)

    def _recover(self, project: ProjectRecord, record: Record) -> None:
        checkouts = list_checkouts(project.repository, self._registry.env)
        if any(str(c.path) == record.path and c.exists and not c.unfinished for c in checkouts):
            share_keys(Path(record.path))
            self._admit(record)
        else:
            self.roll_back(record)

    def _store_intent(
        self, id: str, project: ProjectRecord, branch: str, chosen: Plan, start: str
    ) -> Record:
        options = self._context.projects.settings(project.id).worktree
        wanted = self._context.home.workspaces / project.folder / folder_name(branch)
        if options.auto_directory:
            root = project.repository.root
            wanted = patterned_folder(options.auto_directory_pattern, root, branch)
        parent = wanted.parent.resolve()
        # Claude files conversations by path, so a path is never handed to another branch.
        records = self._records.of_project(project.id)
        used = {r.path.casefold() for r in records if r.state != "gone" or r.branch != branch}
        used |= {str(path).casefold() for path in linked_git_dirs(project.repository)}

        def is_taken(name: str) -> bool:
            return os.path.lexists(parent / name) or str(parent / name).casefold() in used

        folder = parent / first_free(wanted.name, is_taken)
        record = Record(
            id,
            project.id,
            "creating",
            str(folder),
            branch,
            parent=chosen.parent,
            branched_at=chosen.branch_at,
            own_branch=branch if chosen.branch_at else None,
            folder=start,
        )
        self._records.save([record])
        return record


def _lacking(record: Record, wanted: str, nearest: str, origin: Origin) -> str:
    """A folder that was asked for by name has no stand-in."""
    fact = f"Git has no folder {printable(wanted)} on {record.parent or record.branch}"
    if origin.folder is not None:
        hint = "Choose one with files that git tracks there. No worktree was made."
        raise Problem(f"{fact}.", hint, "bad_folder")
    return f"{fact}, so this starts in {nearest or 'the top folder'}."


def _check_out(git: Git, record: Record, chosen: Plan, job: JobControl, locked: ExitStack) -> None:
    def report(line: str) -> None:
        if meter := re.match(r"Updating files: +(\d+)%", line):
            job.progress("Checking out files", int(meter[1]) / 100)
            return
        job.write_line(line)
        if line.startswith("HEAD is now at"):
            locked.close()  # Only the user's post-checkout hook is left, and it may take long.

    assert record.branch
    if chosen.track:
        what = ["--track", "-b", record.branch, "--", record.path, f"refs/remotes/{chosen.track}"]
    elif chosen.branch_at:
        what = ["--no-track", "-b", record.branch, "--", record.path, chosen.branch_at]
    else:
        what = ["--", record.path, record.branch]
    job.progress("Checking out files")
    adding = with_keys(git).with_config(PARALLEL_CHECKOUT).adding(Path(record.path))
    adding.work("worktree", "add", *what, job=job, report=report)
    share_keys(Path(record.path))
