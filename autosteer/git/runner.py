"""The one place that starts the git program."""

import logging
import os
import re
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, TypeVar

from autosteer.git import confined
from autosteer.git.placeholders import without_placeholders
from autosteer.git.stale_locks import remove_stale_locks
from autosteer.git.version import INSTALL_HINT
from autosteer.system.errors import Problem, disk_full
from autosteer.system.output import in_colour, plain_output
from autosteer.system.sandbox import Sandbox
from autosteer.system.tether import tether

log = logging.getLogger(__name__)

# Left by a hook or alias that started us, these would aim git at another repository.
REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_DIFF_OPTS",
        "GIT_DIR",
        "GIT_GLOB_PATHSPECS",
        "GIT_ICASE_PATHSPECS",
        "GIT_INDEX_FILE",
        "GIT_LITERAL_PATHSPECS",
        "GIT_NAMESPACE",
        "GIT_NOGLOB_PATHSPECS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_WORK_TREE",
    }
)
UNATTENDED = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LANGUAGE": "en",
}
READ_SECONDS = 120
LINES_IN_ERROR = 12
LEFT_OUT = "(Earlier lines are left out.)"
PROGRESS = re.compile(r": +\d+% \(\d+/\d+\)(,| *\r$)")
# Agents run git too, and hold the index for a moment at a time. They also rewrite files under it.
RETRY_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
# Git maps the files that it reads, so one that shrinks meanwhile kills it with SIGBUS.
FILE_CHANGED = re.compile(
    rf"signal {signal.SIGBUS:d}\.|short read|(stat '.*'|open\(.*\)): No such file"
)
# Another git holds the index, or is halfway through adding a worktree.
BUSY = re.compile(r"index\.lock': File exists|failed to read .*/commondir")
READS_FILES = frozenset({"diff-files", "diff-index", "hash-object", "ls-files"})
INDEXES_FILES = frozenset({"add", "update-index", "write-tree"})
STARTS_NO_FILTER = frozenset(
    {"config", "rev-parse", "rev-list", "for-each-ref", "ls-tree", "merge-base", "check-ignore"}
)
SECRET_IN_URL = re.compile(r"(?<=://)[^/\s]*@")
QUERY_IN_URL = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")

Result = TypeVar("Result")


class GitError(Problem):
    """Git refused; the message is its own."""


class Cancellable(Protocol):
    def on_cancel(self, stop: Callable[[], object]) -> None: ...


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """A limit makes Popen poll, at a millisecond each. Git closes its errors as it exits."""
        is_ending = self.stderr and self.stderr.closed and self.stdout and self.stdout.closed
        return super().wait(None if is_ending else timeout)


@dataclass(frozen=True)
class Git:
    """Git, in one folder. It has no terminal and never asks for a password."""

    folder: Path
    env: Mapping[str, str]
    variables: Mapping[str, str] = field(default_factory=dict)
    config: Mapping[str, str] = field(default_factory=dict)
    seconds: float = READ_SECONDS
    making: Sandbox | None = None
    """The bounds of a confined checkout that its command is about to add."""

    def at(self, folder: Path) -> "Git":
        """The same git, in another working tree."""
        variables = {k: v for k, v in self.variables.items() if k not in REPOSITORY_VARIABLES}
        return replace(self, folder=folder, variables=variables, making=None)

    def adding(self, folder: Path) -> "Git":
        """The git with which to add a worktree there, which may be a confined one."""
        return replace(self, making=confined.sandbox_around(folder))

    def within(self, seconds: float) -> "Git":
        return replace(self, seconds=seconds)

    def with_variables(self, **variables: str) -> "Git":
        return replace(self, variables={**self.variables, **variables})

    def with_config(self, config: Mapping[str, str]) -> "Git":
        return replace(self, config={**self.config, **config})

    def run(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> bytes:
        """What a command prints. The repository's hooks do not run."""
        git = self.with_config({"core.hooksPath": os.devnull})
        output = _patiently(args, lambda: git._communicate(args, stdin, ok))
        lists_untracked = args[0] == "status" or (args[0] == "ls-files" and "--others" in args)
        if lists_untracked and confined.sandbox_around(self.folder):
            only_untracked = {"status", "--cached", "--modified", "--deleted"}.isdisjoint(args)
            return without_placeholders(output, self.folder, only_untracked)
        return output

    def text(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).removesuffix("\n")

    def paths(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> list[str]:
        """What a command prints with `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\0")[:-1]

    def hooks_folder(self) -> Path:
        return self.folder / os.fsdecode(
            self._communicate(("rev-parse", "--git-path", "hooks"))[:-1]
        )

    def remove_stale_locks(self, since: float) -> None:
        remove_stale_locks(self.folder, since, time.time(), self._git_dirs)

    def work(self, *args: str, job: Cancellable | None, report: Callable[[str], object]) -> None:
        """Run a long command, with hooks, passing on each line of its progress.

        A line that the next one overwrites keeps its carriage return. With no job to cancel it, it
        runs to its end, even if the server dies.
        """
        git = replace(self, env=in_colour(self.env))
        _patiently(args, lambda: git._work(args, job, report))

    def _work(
        self, args: tuple[str, ...], job: Cancellable | None, report: Callable[[str], object]
    ) -> None:
        last_lines: deque[str] = deque(maxlen=LINES_IN_ERROR + 1)
        tie: AbstractContextManager[tuple[list[str], int]] = (
            tether() if job else nullcontext(([], subprocess.DEVNULL))
        )
        with (
            tie as (prefix, stdin),
            self._running(args, stdin, subprocess.STDOUT, prefix) as process,
        ):
            if job:
                job.on_cancel(lambda: _signal(process, signal.SIGTERM))
            assert process.stdout
            # Text mode also ends a line at the carriage returns of a progress meter.
            with open(
                process.stdout.fileno(), errors="replace", newline="", closefd=False
            ) as lines:
                for line in lines:
                    if not PROGRESS.search(line):
                        last_lines.append(line)
                    report(redact(line.rstrip()) + "\r" * line.endswith("\r"))
        if process.returncode:
            if len(last_lines) > LINES_IN_ERROR:
                last_lines[0] = f"{LEFT_OUT}\n"
            raise _failure(args, plain_output("".join(last_lines)))

    def _communicate(
        self, args: tuple[str, ...], stdin: bytes = b"", ok: Collection[int] = (0,)
    ) -> bytes:
        source = subprocess.PIPE if stdin else subprocess.DEVNULL
        with self._running(args, source, subprocess.PIPE) as process:
            try:
                output, errors = process.communicate(stdin, self.seconds)
            except subprocess.TimeoutExpired:
                _signal(process, signal.SIGTERM)  # So that it removes its lock files.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                _signal(process, signal.SIGKILL)
                raise GitError(
                    f"git {args[0]} did not finish in {self.seconds:g} seconds in {self.folder}.",
                    "Run `git status` there to see what holds it up.",
                ) from None
        if process.returncode not in ok:
            raise _failure(args, errors.decode(errors="replace"))
        return output

    @contextmanager
    def _running(
        self, args: tuple[str, ...], stdin: int, stderr: int, prefix: Sequence[str] = ()
    ) -> Iterator[subprocess.Popen[bytes]]:
        began, process = time.time(), self._start(args, stdin, stderr, prefix)
        try:
            with process:
                yield process
        finally:
            crashed = process.returncode == -signal.SIGBUS and args[0] not in READS_FILES
            if crashed or process.returncode == -signal.SIGKILL:
                with suppress(Problem, OSError):
                    self._unlock(args[0], began)
        if process.returncode < 0:
            raise GitError(
                f"git {args[0]} was stopped by signal {-process.returncode}.",
                "Try again; `git status` shows how far it got.",
                "git_stopped",
            )

    def _unlock(self, command: str, since: float) -> None:
        if command in INDEXES_FILES and (own_index := self.variables.get("GIT_INDEX_FILE")):
            Path(f"{own_index}.lock").unlink(missing_ok=True)
        else:
            self.remove_stale_locks(since)

    def _git_dirs(self, folder: Path) -> list[Path]:
        options = ("--path-format=absolute", "--git-dir", "--git-common-dir")
        found = self.at(folder).text("rev-parse", *options, ok=(0, 128)).split("\n")
        return [Path(path) for path in found] if len(found) == 2 else []

    def _start(
        self, args: tuple[str, ...], stdin: int, stderr: int, prefix: Sequence[str]
    ) -> subprocess.Popen[bytes]:
        log.debug("git %s in %s", redact(" ".join(args[:12])), self.folder)
        try:
            wrapper, git = self._confined(args[0])
            return _Process(
                [*prefix, *wrapper, "git", "-C", self.folder, *args],
                env=git._environment(),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Problem("Git is not installed, or is not on the PATH.", INSTALL_HINT) from None

    def _confined(self, command: str) -> tuple[list[str], "Git"]:
        """Return what goes before it, and the git that starts only confined programs."""
        if not (sandbox := self.making or confined.sandbox_around(self.folder)):
            return [], self
        git = self
        if not self.making and "GIT_DIR" not in self.variables:
            if not (git_dir := confined.own_git_dir(sandbox)):
                cause = f"The `.git` file of {sandbox.tree} no longer leads to its repository."
                raise GitError(cause, "Run `git worktree repair` in the main checkout.", "git")
            if self.folder != sandbox.tree:  # It may be a repository of the agent's making.
                return confined.nested_wrapper(sandbox, self.env), self
            git = git.with_variables(GIT_DIR=str(git_dir), GIT_WORK_TREE=str(self.folder))
        if command in STARTS_NO_FILTER:
            return [], git
        entries = git.paths("config", "-z", "--get-regexp", confined.PROGRAM_KEYS, ok=(0, 1))
        config = confined.programs(entries)
        variables = confined.variables(sandbox, git._environment())
        if self.config.get("core.hooksPath") != os.devnull:
            variables |= confined.hook_variables(git.hooks_folder())
            config["core.hooksPath"] = f"{variables['AUTOSTEER_SHIMS']}/hooks"
        return [], git.with_variables(**variables).with_config(config)

    def _environment(self) -> dict[str, str]:
        env = {name: value for name, value in self.env.items() if name not in REPOSITORY_VARIABLES}
        # Variables rather than -c, which cannot name a key that has an equals sign in it.
        config = {"core.fsmonitor": "", **self.config}
        inherited = int(env.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(config.items(), inherited):
            env[f"GIT_CONFIG_KEY_{number}"] = key
            env[f"GIT_CONFIG_VALUE_{number}"] = value
        env["GIT_CONFIG_COUNT"] = str(inherited + len(config))
        return {**env, **UNATTENDED, **self.variables}


def redact(text: str) -> str:
    """Take user names, passwords and tokens out of the URLs in a text."""
    return QUERY_IN_URL.sub(r"\1", SECRET_IN_URL.sub("", text))


def printable(name: str) -> str:
    """A file or branch name that JSON can carry: bytes that are not UTF-8 become `\\xNN`."""
    return os.fsencode(name).decode(errors="backslashreplace")


def literal(paths: Iterable[str]) -> list[str]:
    """Pathspecs that mean just these paths."""
    return [f":(literal){path}" for path in paths]


def terminated(fields: Iterable[str]) -> bytes:
    """Input for `-z --stdin`."""
    return os.fsencode("".join(f"{field}\0" for field in fields))


def _patiently(args: tuple[str, ...], command: Callable[[], Result]) -> Result:
    repeatable = args[0] in READS_FILES | INDEXES_FILES
    for pause in RETRY_PAUSES:
        try:
            return command()
        except GitError as error:
            locked = BUSY.search(error.message)
            if not (locked or (repeatable and FILE_CHANGED.search(error.message))):
                raise
        time.sleep(pause)
    return command()


def _signal(process: subprocess.Popen[bytes], number: int) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, number)


def _failure(args: tuple[str, ...], output: str) -> Problem:
    if "No space left on device" in output or "Disk quota exceeded" in output:
        return disk_full()
    reason = re.sub(r"(?m)^(fatal|error): ", "", redact(output)).strip()
    if re.match("not a git repository: .*/worktrees/", reason):
        reason += ". If the repository has moved, run `git worktree repair` in it."
    return GitError(f"git {args[0]} failed: {reason or 'it gave no reason.'}", code="git")
