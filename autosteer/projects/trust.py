"""A repository runs nothing until the user has seen it and agreed.

Trust is a set of digests for each project, one for each thing that would run. They are checked
against the files every time, so whatever changes is asked about again, and nothing else is.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autosteer.agents.project_files import PROJECT_FILES, files_read_by
from autosteer.config.layers import Layer, known_settings
from autosteer.config.settings import Settings
from autosteer.events.bus import Bus
from autosteer.git.programs import CHECKOUT_HOOKS, disarm
from autosteer.git.runner import Git
from autosteer.projects.agent_findings import agent_findings, main_checkout_findings
from autosteer.projects.claude_files import claude_findings, local_settings_findings
from autosteer.projects.findings import (
    hook_findings,
    hook_findings_at,
    program_findings,
    script_findings,
    setting_findings,
    submodule_findings,
    written_script_findings,
)
from autosteer.projects.model import Finding, TrustReview
from autosteer.projects.named_scripts import awaited_scripts
from autosteer.projects.registry import Registry
from autosteer.store.database import Database
from autosteer.system.errors import Problem
from autosteer.system.words import some_of

RUN_BY_THEMSELVES = ("statusHooks.", "worktreeHooks.", "project.setupCommand")
RUN_AS_A_SESSION = ("commandPresets.", "settings.claudePath")
# No turn starts these, and each is checked when it is about to run.
OUTSIDE_TURNS = ("project.", "worktreeHooks.")


@dataclass(frozen=True)
class TrustGranted:
    project_id: str


class Trust:
    def __init__(
        self, registry: Registry, settings: Settings, database: Database, bus: Bus
    ) -> None:
        self._registry = registry
        self._settings = settings
        self._database = database
        self._bus = bus
        self._last_refused: dict[str, list[Finding]] = {}

    def review(
        self,
        project_id: str,
        folder: Path | str | None = None,
        start: str = "",
        agent: str | None = None,
    ) -> TrustReview:
        """What a session in this worktree, by default the main one, would run untrusted.

        `start` is the folder that it starts in, from the worktree's top. Without the id of its
        `agent`, it could be any.
        """
        return self._review(project_id, folder, start, agent, ())

    def for_a_turn(
        self, project_id: str, folder: Path | str, start: str, agent: str | None
    ) -> list[Finding]:
        """What a turn of a session that is running here could start untrusted."""
        return self._review(project_id, folder, start, agent, OUTSIDE_TURNS).findings

    def _review(
        self,
        project_id: str,
        folder: Path | str | None,
        start: str,
        agent: str | None,
        left_out: tuple[str, ...],
    ) -> TrustReview:
        repository = self._registry.present(project_id).repository
        place = Path(folder) if folder else repository.root
        is_main = place == repository.root
        git = repository.git(self._registry.env) if is_main else Git(place, self._registry.env)
        shared = setting_findings(self._settings.repository_layer(repository.root))
        found, own = (
            [
                _run_in(start, finding) if key.startswith(RUN_AS_A_SESSION) else finding
                for key, finding in settings.items()
                if not key.startswith(left_out)
            ]
            for settings in (shared, self._own_hooks(project_id))
        )
        found += [finding for _, finding in program_findings(git)] + hook_findings(git)
        if not (is_main and repository.bare):
            found += self._agent_files(project_id, git, start, agent)
            found += self._scripts(project_id, git, found + own)
        findings = self.untrusted(project_id, found)
        return TrustReview(project_id=project_id, folder=str(place), findings=findings)

    def of_a_live_agent(
        self, project_id: str, folder: Path | str, start: str, agent: str | None
    ) -> list[Finding]:
        """All that it may take up without being started again, whether that is trusted or not."""
        git = Git(Path(folder), self._registry.env)
        found = self._agent_files(project_id, git, start, agent)
        return found + self._scripts(project_id, git, found)

    def awaited(self, folder: Path | str, commands: list[Finding]) -> set[str]:
        """The paths of scripts that these commands name, and that are not there yet."""
        git = Git(Path(folder), self._registry.env)
        return {str(path) for f in commands for path in awaited_scripts(f.texts, git, f.start)}

    def of_a_write(
        self, project_id: str, folder: Path | str, commands: list[Finding], file: Path, text: str
    ) -> list[Finding]:
        """The script of these commands that writing this text to this file would make."""
        git = Git(Path(folder), self._registry.env)
        main, content = self._main(project_id, git), text.encode(errors="replace")
        return list(written_script_findings(git, main, commands, [file], lambda _: content))

    def question(
        self, project_id: str, folder: Path | str | None = None, start: str = ""
    ) -> TrustReview:
        """The review, plus what was last refused, whose worktree may have been rolled back."""
        review = self.review(project_id, folder, start)
        found = [*review.findings, *self._last_refused.get(project_id, [])]
        return review.model_copy(update={"findings": self.untrusted(project_id, found)})

    def require(
        self,
        project_id: str,
        folder: Path | str | None = None,
        start: str = "",
        agent: str | None = None,
    ) -> None:
        self._refuse(project_id, self.review(project_id, folder, start, agent).findings)

    def require_checkout(self, project_id: str) -> None:
        """Creating a worktree runs the repository's filters and some of its git hooks."""
        git = self._registry.git(project_id)
        involved = ("filter.", "lfs.", "hook.", "core.hookspath")
        found = [finding for key, finding in program_findings(git) if key.startswith(involved)]
        found += hook_findings(git, CHECKOUT_HOOKS)
        self._refuse(project_id, found + self._scripts(project_id, git, found))

    def require_programs(self, project_id: str, git: Git) -> None:
        """A commit, merge or push may start any hook, and any program in a git config."""
        found = [finding for _, finding in program_findings(git)] + hook_findings(git)
        found += self._scripts(project_id, git, found)
        self._refuse(project_id, [*found, *submodule_findings(git)])

    def require_hooks_at(
        self, project_id: str, git: Git, tree: str, names: Sequence[str], *, in_place: bool = False
    ) -> None:
        """Require trust before git writes the files of a tree or commit, and then fires these hooks
        on them.
        """
        main = self._main(project_id, git)
        self._refuse(project_id, hook_findings_at(git, main, tree, names, in_place=in_place))

    def require_settings(self, project_id: str, folder: Path, *keys: str) -> None:
        """Require trust before running what these settings say in a folder, whose own scripts they
        may name.
        """
        root = self._registry.get(project_id).repository.root
        shared = setting_findings(self._settings.repository_layer(root))
        personal, own = self._settings.personal_layer(root).values, self._own_hooks(project_id)
        found = [shared[key] for key in keys if key in shared and key not in personal]
        commands = found + [own[key] for key in keys if key in own]
        scripts = self._scripts(project_id, Git(folder, self._registry.env), commands)
        self._refuse(project_id, found + scripts)

    def withholds(self, project_id: str, key: str) -> bool:
        """Whether the repository sets this, and it is left out for want of trust."""
        root = self._registry.get(project_id).repository.root
        found = setting_findings(self._settings.repository_layer(root)).get(key)
        overridden = key in self._settings.personal_layer(root).values
        return bool(found and not overridden and self.untrusted(project_id, [found]))

    def grant(self, project_id: str, digests: Iterable[str]) -> None:
        self._registry.get(project_id)
        with self._database.write() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO trusted VALUES (?, ?)",
                [(project_id, digest) for digest in digests],
            )
        self._bus.publish(TrustGranted(project_id))

    def revoke_all(self, project_id: str) -> None:
        self._last_refused.pop(project_id, None)
        self._database.execute("DELETE FROM trusted WHERE project_id = ?", (project_id,))

    def disarmed(self, project_id: str, git: Git) -> Git:
        """A git that starts no untrusted program of the repository's."""
        keys = [
            key
            for key, found in program_findings(git)
            if self.untrusted(project_id, [found, *self._scripts(project_id, git, [found])])
        ]
        return disarm(git, keys)

    def trusted_part(self, project_id: str, layer: Layer) -> Layer:
        """A `.ccmanager.json` without the values that still need trust."""
        found = setting_findings(layer)
        untrusted = self.untrusted(project_id, list(found.values()))
        values = {key: v for key, v in layer.values.items() if found.get(key) not in untrusted}
        return replace(layer, values=values)

    def untrusted(self, project_id: str, found: list[Finding]) -> list[Finding]:
        if not found:
            return []
        rows = self._database.read("SELECT digest FROM trusted WHERE project_id = ?", (project_id,))
        trusted = {row[0] for row in rows}
        new = (f for f in found if trusted.isdisjoint([f.digest, *f.other_digests]))
        return list({finding.digest: finding for finding in new}.values())

    def _agent_files(
        self, project_id: str, git: Git, start: str, agent: str | None
    ) -> list[Finding]:
        repository, others = self._registry.get(project_id).repository, files_read_by(agent)
        claudes = agent not in PROJECT_FILES or PROJECT_FILES[agent].reads_claudes
        here = [*claude_findings(git, start)] if claudes else []
        here += [finding for files in others for finding in agent_findings(git, files, start)]
        found = [(git.folder, finding) for finding in here]
        if git.folder != repository.root and not repository.bare:
            main = repository.git(self._registry.env)
            there = [*local_settings_findings(main)] if claudes else []
            for files in others:
                there += main_checkout_findings(main.folder, files, start)
            found += [(main.folder, finding) for finding in there]
        return [_run_in(start, f, path=str(folder / f.file)) for folder, f in found]

    def _own_hooks(self, project_id: str) -> dict[str, Finding]:
        """The user's commands that run by themselves. Only the scripts they name need trust."""
        root = self._registry.get(project_id).repository.root
        shared = self._settings.repository_layer(root).values
        values = {k: v for layer in self._settings.layers() for k, v in layer.values.items()}
        values = {key: value for key, value in values.items() if key not in shared}
        values |= self._settings.personal_layer(root).values
        hooks = {key: value for key, value in values.items() if key.startswith(RUN_BY_THEMSELVES)}
        return setting_findings(Layer("", hooks))

    def _scripts(self, project_id: str, git: Git, commands: list[Finding]) -> list[Finding]:
        return list(script_findings(git, self._main(project_id, git), commands, known_settings()))

    def _main(self, project_id: str, git: Git) -> Path:
        repository = self._registry.get(project_id).repository
        return git.folder if repository.bare else repository.root

    def _refuse(self, project_id: str, found: list[Finding]) -> None:
        if not (findings := self.untrusted(project_id, found)):
            return
        self._last_refused[project_id] = findings
        named = some_of(list(dict.fromkeys(finding.file for finding in findings)), 3)
        raise Problem(
            f"{self._registry.get(project_id).name} would run things that you have not trusted, "
            f"from {named}.",
            "See them with `autosteer project trust`; accept them with "
            "`autosteer project trust --yes`.",
            "untrusted",
        )


def _run_in(start: str, finding: Finding, **more: str) -> Finding:
    return finding.model_copy(update={"start": start, **more})
