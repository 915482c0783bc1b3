"""Guessing from a repository's files how its worktrees are set up, run and checked."""

import re
import shlex
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from autosteer.config.files import read_object
from autosteer.config.schema import RunCommand
from autosteer.git.ignored import ignored_entries
from autosteer.git.runner import Git, printable
from autosteer.projects.workspaces import (
    PNPM_WORKSPACE,
    go_modules,
    is_cargo_workspace,
    node_packages,
    pip_arguments,
    text_of,
    uv_packages,
)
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
# Before Python 3.13, it does not ignore itself.
VENV = ("python3 -m venv .venv && echo '*' > .venv/.gitignore", ". .venv/bin/activate && ")
# By file: how to install, and what goes before a command that needs the result.
PYTHON = {
    "uv.lock": ("uv sync", "uv run "),
    "poetry.lock": ("poetry install", "poetry run "),
    "Pipfile.lock": ("pipenv sync --dev", "pipenv run "),
    "requirements.txt": (f"{VENV[0]} && .venv/bin/pip install -r requirements.txt", ".venv/bin/"),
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
UV_WORKSPACE = ("uv sync --all-packages", "uv run ")
PICKS_A_PACKAGE = {"pnpm": "--filter", "npm": "--workspace"}
MOST_FILES = 50
MOST_RUNS = 10
TAKE_A_PORT_FLAG = ("vite", "astro", "ng serve")
ONLY_COMPILES = re.compile(
    r"(tsc|tsup|tsdown|rollup|unbuild|(pnpm|yarn|npm)( run)? watch)\b[^&;]*$"
)
MAKE_TARGET = re.compile(r"(?m)^(check|test) *:(?!=)")
INSTALLS_BY_PIP = re.compile(r"(?i)(?<!uv )\bpip3?[)}]? install\b")
BUILDS_FIRST = re.compile(r"(turbo|nx)\b|.*\bbuild\b")


class Proposal(Model):
    copy_files: list[str] = []
    setup_command: str = ""
    run_commands: list[RunCommand] = []
    check_command: str = ""
    check_after_turn: bool = False  # never proposed


class _Commands(NamedTuple):
    setup: str = ""
    run: str = ""
    check: str = ""
    name: str = ""
    """Of the package that `run` starts."""
    build: str = ""
    """What any check needs first."""
    prefix: str = ""
    """What runs another program in its environment."""


def propose(git: Git) -> Proposal:
    root = git.folder
    found = [*_node(git), _python(git), *_others(root)]
    checks = [each.check for each in found if each.check]
    if target := MAKE_TARGET.search(text_of(root / "Makefile")):
        checks = [f"{''.join(each.prefix for each in found)}make {target[1]}"]
    checks = [*(each.build for each in found if each.build), *checks]
    local = [p for p in ignored_entries(git) if LOCAL_FILES.fullmatch(p) and printable(p) == p]
    runs = [each for each in found if each.run][:MOST_RUNS]
    return Proposal(
        copy_files=[f"/{path}" for path in local[:MOST_FILES]],
        setup_command=" && ".join(each.setup for each in found if each.setup),
        run_commands=[
            RunCommand(name=each.name or (f"Server {at + 1}" if at else "Server"), command=each.run)
            for at, each in enumerate(runs)
        ],
        check_command=" && ".join(checks),
    )


def _node(git: Git) -> list[_Commands]:
    """A workspace is installed once, at the top, whose own scripts go before its packages'."""
    root = git.folder
    is_pnpm = (root / PNPM_WORKSPACE).is_file()
    manifest = _manifest(root)
    if manifest is None or not (is_pnpm or (root / "package.json").is_file()):
        return []
    locked = (found for file, found in NODE.items() if (root / file).is_file())
    program, install = next(locked, ("pnpm", "pnpm install") if is_pnpm else ("npm", "npm install"))
    packages = {folder: _manifest(root / folder) or {} for folder in node_packages(git, manifest)}
    check, build = f"CI=1 {program} run test", ""
    if not _has_tests(manifest):
        check = _test_packages(program, [f for f in packages if _has_tests(packages[f])])
    elif (
        packages
        and "build" in manifest["scripts"]
        and not BUILDS_FIRST.match(str(manifest["scripts"]["test"]))
    ):
        build = f"{program} run build"  # Packages import each other's output.
    if run := _serve(program, manifest):
        return [_Commands(install, run, check, build=build)]
    return [_Commands(install, "", check, build=build)] + [
        _Commands(run=f"cd {shlex.quote(f'./{folder}')} && {run}", name=folder)
        for folder, package in packages.items()
        if (run := _serve(program, package))
    ]


def _manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = read_object(folder / "package.json")
        return manifest | {"scripts": dict(manifest.get("scripts") or {})}
    except (Problem, ValueError, TypeError):
        return None


def _has_tests(manifest: dict[str, Any]) -> bool:
    test = manifest.get("scripts", {}).get("test", "no test specified")
    return "no test specified" not in str(test)


def _serve(program: str, manifest: dict[str, Any]) -> str:
    scripts = manifest.get("scripts", {})
    if not (name := next((name for name in ("dev", "start") if name in scripts), None)):
        return ""
    if ONLY_COMPILES.match(str(scripts[name])):
        return ""
    if str(scripts[name]).startswith(TAKE_A_PORT_FLAG):
        dashes = "-- " if program == "npm" else ""
        return f'{program} run {name} {dashes}--port "$AUTOSTEER_PORT"'
    return f'env PORT="$AUTOSTEER_PORT" {program} run {name}'


def _test_packages(program: str, tested: list[str]) -> str:
    """Test the packages by name, since a package that has no tests may have npm's stand-in, which
    fails.
    """
    folders = [shlex.quote(f"./{folder}") for folder in tested]
    if folders and (option := PICKS_A_PACKAGE.get(program)):
        return f"CI=1 {program} {' '.join(f'{option} {folder}' for folder in folders)} run test"
    return " && ".join(f"(cd {folder} && CI=1 {program} run test)" for folder in folders)


def _python(git: Git) -> _Commands:
    root, packages = git.folder, uv_packages(git)
    locked = (found for file, found in PYTHON.items() if (root / file).is_file())
    install, prefix = UV_WORKSPACE if packages else next(locked, ("", ""))
    inside = VENV[1] if install.startswith(VENV[0]) else prefix
    makefile = text_of(root / "Makefile")
    if not install and MAKE_TARGET.search(makefile) and INSTALLS_BY_PIP.search(makefile):
        install, inside = VENV  # Or it would install a scratch checkout in the user's own Python.
    if (root / "manage.py").is_file():
        manage = f"{prefix}python3 manage.py"
        run = f'{manage} runserver "$AUTOSTEER_PORT"'
        return _Commands(install, run, f"{manage} test", prefix=inside)
    files = ["requirements.txt", *(f"{folder}/pyproject.toml" for folder in (".", *packages))]
    declared = any("pytest" in text_of(root / file) for file in files)
    uses_pytest = declared or (root / "pytest.ini").is_file()
    if uses_pytest and not install and (arguments := pip_arguments(root)):
        # The user's own pytest would import the package from wherever they have installed it.
        install = f"{VENV[0]} && .venv/bin/pip install {shlex.join(arguments)}"
        prefix, inside = ".venv/bin/", VENV[1]
    return _Commands(install, "", f"{prefix}pytest" if uses_pytest else "", prefix=inside)


def _others(root: Path) -> list[_Commands]:
    found = {file: _Commands(*each) for file, each in OTHERS.items() if (root / file).is_file()}
    if is_cargo_workspace(root):
        found["Cargo.toml"] = _Commands(check="cargo test --workspace")
    if modules := go_modules(root):  # `./...` stays within one module.
        patterns = (shlex.quote(f"./{PurePosixPath(module, '...')}") for module in modules)
        found["go.mod"] = _Commands("go mod download", "", f"go test {' '.join(patterns)}")
    return list(found.values())
