"""Guessing from a repository's files how its worktrees are set up, run and checked."""

import re
from pathlib import Path

from autosteer.config.files import read_object
from autosteer.config.schema import RunCommand
from autosteer.git.ignored import ignored_entries
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.system.model import Model

LOCAL_FILES = re.compile(
    r"(.*/)?(\.env(\.[\w.-]+)?|\.envrc|\.dev\.vars|\.npmrc|local\.properties|master\.key)"
)
# By lock file: the program, and how it installs exactly what is locked.
NODE = {
    "pnpm-lock.yaml": ("pnpm", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("yarn", "yarn install"),
    "bun.lock": ("bun", "bun install --frozen-lockfile"),
    "bun.lockb": ("bun", "bun install --frozen-lockfile"),
    "package-lock.json": ("npm", "npm ci"),
}
# By file: how to install, and what goes before a command that needs the result.
PYTHON = {
    "uv.lock": ("uv sync", "uv run "),
    "poetry.lock": ("poetry install", "poetry run "),
    "Pipfile.lock": ("pipenv sync --dev", "pipenv run "),
    "requirements.txt": (
        "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
        ".venv/bin/",
    ),
}
# By file: set-up, run and check.
OTHERS = {
    "Cargo.toml": ("", "", "cargo test"),
    "go.mod": ("go mod download", "", "go test ./..."),
    "Gemfile.lock": ("bundle install", "", ""),
    "bin/rails": ("", 'bin/rails server -p "$AUTOSTEER_PORT"', "bin/rails test"),
    "composer.lock": ("composer install", "", ""),
    "mix.exs": ("mix deps.get", "", "mix test"),
    "gradlew": ("", "", "./gradlew check"),
}
MOST_FILES = 50
TAKE_A_PORT_FLAG = ("vite", "astro", "ng serve")


class Proposal(Model):
    copy_files: list[str] = []
    setup_command: str = ""
    run_commands: list[RunCommand] = []
    check_command: str = ""


def propose(git: Git) -> Proposal:
    root = git.folder
    found = [*_node(root), *_python(root)]
    found += [commands for file, commands in OTHERS.items() if (root / file).is_file()]
    setups, runs, checks = ([each[at] for each in found if each[at]] for at in range(3))
    if target := re.search(r"(?m)^(check|test) *:(?!=)", _text(root / "Makefile")):
        checks = [f"make {target[1]}"]
    local = [p for p in ignored_entries(git) if LOCAL_FILES.fullmatch(p) and printable(p) == p]
    return Proposal(
        copy_files=[f"/{path}" for path in local[:MOST_FILES]],
        setup_command=" && ".join(setups),
        run_commands=[
            RunCommand(name="Server" if not at else f"Server {at + 1}", command=command)
            for at, command in enumerate(runs)
        ],
        check_command=" && ".join(checks),
    )


def _node(root: Path) -> list[tuple[str, str, str]]:
    if not (root / "package.json").is_file():
        return []
    try:
        scripts = dict(read_object(root / "package.json").get("scripts") or {})
    except (Problem, ValueError, TypeError):
        return []
    locked = (found for file, found in NODE.items() if (root / file).is_file())
    program, install = next(locked, ("npm", "npm install"))
    run = check = ""
    if name := next((name for name in ("dev", "start") if name in scripts), None):
        run = f'env PORT="$AUTOSTEER_PORT" {program} run {name}'
        if str(scripts[name]).startswith(TAKE_A_PORT_FLAG):
            dashes = "-- " if program == "npm" else ""
            run = f'{program} run {name} {dashes}--port "$AUTOSTEER_PORT"'
    if "no test specified" not in str(scripts.get("test", "no test specified")):
        check = f"CI=1 {program} run test"
    return [(install, run, check)]


def _python(root: Path) -> list[tuple[str, str, str]]:
    locked = (found for file, found in PYTHON.items() if (root / file).is_file())
    install, prefix = next(locked, ("", ""))
    if (root / "manage.py").is_file():
        manage = f"{prefix}python3 manage.py"
        return [(install, f'{manage} runserver "$AUTOSTEER_PORT"', f"{manage} test")]
    declared = _text(root / "pyproject.toml") + _text(root / "requirements.txt")
    uses_pytest = "pytest" in declared or (root / "pytest.ini").is_file()
    return [(install, "", f"{prefix}pytest" if uses_pytest else "")]


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
