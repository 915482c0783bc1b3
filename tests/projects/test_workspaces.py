"""Set-up proposals for monorepos."""

import json
import os
import subprocess

import pytest

from autosteer.git.runner import Git
from autosteer.projects.proposal import propose
from tests.support.repos import make_repo, write


def package(**scripts):
    return json.dumps({"scripts": scripts})


PACKAGES = {
    "packages/api/package.json": package(test="touch tested", start="node ."),
    "packages/my web/package.json": package(test="touch tested", dev="tsc --watch"),
    "packages/new/package.json": package(test='echo "Error: no test specified" && exit 1'),
    "packages/old/package.json": package(test="false", dev="false"),
    "packages/api/fixture/package.json": package(test="false"),
}
LISTED = ["packages/*", "!packages/old"]


def proposal(folder, files):
    repo = make_repo(folder, files | {".gitignore": ".env*\nnode_modules/\n"})
    write(repo, {"packages/api/.env": "", "packages/api/node_modules/a/.env": ""})
    found = propose(Git(repo, {"PATH": os.environ["PATH"]}))
    assert found.copy_files == ["/packages/api/.env"]
    return found


@pytest.mark.parametrize(
    ("files", "install", "check"),
    [
        (
            {"pnpm-workspace.yaml": "packages:\n  - packages/* # all\n  - '!**/old'\nx:\n  - '**'"},
            "pnpm install",
            "CI=1 pnpm --filter ./packages/api --filter './packages/my web' run test",
        ),
        (
            {"package.json": json.dumps({"workspaces": {"packages": LISTED}}), "yarn.lock": ""},
            "yarn install",
            "(cd ./packages/api && CI=1 yarn run test) && "
            "(cd './packages/my web' && CI=1 yarn run test)",
        ),
    ],
    ids=["pnpm", "yarn"],
)
def test_a_node_workspace_is_installed_once_and_its_packages_run(tmp_path, files, install, check):
    found = proposal(tmp_path, PACKAGES | files)
    assert (found.setup_command, found.check_command) == (install, check)
    [run] = found.run_commands
    assert run.name == "packages/api" and run.command.startswith("cd ./packages/api && env PORT=")


def test_npm_runs_the_tests_of_just_the_packages_that_have_some(tmp_path):
    found = proposal(tmp_path, PACKAGES | {"package.json": json.dumps({"workspaces": LISTED})})
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "npm_config_update_notifier": "false"}
    subprocess.run(["sh", "-c", found.check_command], cwd=tmp_path, env=env, check=True)
    assert sorted(file.parent.name for file in tmp_path.rglob("tested")) == ["api", "my web"]


@pytest.mark.parametrize(("test", "first"), [("turbo test", ""), ("vitest", "npm run build && ")])
def test_the_scripts_at_the_top_go_before_those_of_the_packages(tmp_path, test, first):
    top = {"workspaces": LISTED, "scripts": {"test": test, "build": "tsc -b", "dev": "turbo dev"}}
    found = proposal(tmp_path, PACKAGES | {"package.json": json.dumps(top)})
    assert found.check_command == f"{first}CI=1 npm run test"
    assert [each.name for each in found.run_commands] == ["Server"]


@pytest.mark.parametrize(
    ("files", "install", "check"),
    [
        (
            {
                "pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]',
                "packages/api/pyproject.toml": '[dependency-groups]\ndev = ["pytest"]',
            },
            "uv sync --all-packages",
            "uv run pytest",
        ),
        ({"Cargo.toml": '[workspace]\nmembers = ["packages/*"]'}, "", "cargo test --workspace"),
        (
            {"go.work": 'go 1.22\nuse .\nuse (\n\t./packages/api // x\n\t"./b c"\n\t../out\n)\n'},
            "go mod download",
            "go test ./... ./packages/api/... './b c/...'",
        ),
        (
            {"package.json": '{"workspaces": [1, "../*", "/", ""]}', "go.work": "["},
            "npm install",
            "",
        ),
    ],
    ids=["uv", "cargo", "go", "nonsense"],
)
def test_other_workspaces_are_set_up_and_checked_whole(tmp_path, files, install, check):
    found = proposal(tmp_path, files | {"packages/api/README.md": ""})
    assert (found.setup_command, found.check_command) == (install, check)
