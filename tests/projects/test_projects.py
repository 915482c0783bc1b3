import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from autosteer.events.jobs import JobChanged
from autosteer.projects.folders import list_folders
from autosteer.system.errors import Problem
from tests.support.repos import git, make_repo


def test_any_folder_of_any_worktree_gives_the_same_project(bench):
    project, repo = bench.add({"src/a.py": ""}, name="내 가게")
    git(repo, "worktree", "add", "-q", bench.folder / "elsewhere")
    (bench.folder / "link").symlink_to(repo)
    for path in (repo / "src", repo / "src/a.py", repo / ".git/refs", "elsewhere/src", "link"):
        assert bench.projects.add(bench.folder / path, bench.env).id == project
    [only] = bench.projects.all()
    assert (only.name, only.path, only.default_branch) == ("내 가게", str(repo), "main")


def test_a_bare_repository_lists_only_its_worktrees(bench):
    git(bench.folder, "clone", "-q", "--bare", make_repo(bench.folder / "origin"), "shop.git")
    git(bench.folder / "shop.git", "worktree", "add", "-q", "../main", "main")
    project = bench.projects.add(bench.folder / "main", bench.env)
    assert (project.name, project.trusted) == ("shop", True)
    assert bench.projects.add(bench.folder / "shop.git", bench.env) == project
    bench.new(project.id, "feat/x")
    assert {w.branch for w in bench.worktrees.refresh()} == {"main", "feat/x"}


def test_a_submodule_is_a_project_of_its_own(bench):
    _, repo = bench.add()
    library = make_repo(bench.folder / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    project = bench.projects.add(repo / "lib", bench.env)
    _, path = bench.new(project.id, "fix")
    assert bench.projects.add(path, bench.env).id == project.id
    assert bench.worktrees.refresh(project.id)[0].path == str(repo / "lib")


@pytest.mark.parametrize(
    ("path", "said"),
    [(".", "not a git repository"), ("nowhere", "no folder"), ("\0", "not a path")],
)
def test_what_is_not_a_repository_is_refused(bench, path, said):
    with pytest.raises(Problem, match=said):
        bench.projects.add(bench.folder / path, bench.env)
    assert bench.projects.all() == []


def test_a_worktree_whose_repository_has_moved_is_not_told_to_start_anew(bench):
    repo = make_repo(bench.folder / "old")
    git(repo, "worktree", "add", "-q", bench.folder / "task")
    repo.rename(bench.folder / "new")
    with pytest.raises(Problem, match="moved or deleted") as refusal:
        bench.projects.add(bench.folder / "task", bench.env)
    assert "git init" not in refusal.value.hint


def test_a_removed_project_comes_back_with_its_ids_but_not_its_trust(bench):
    project, repo = bench.add({".mcp.json": '{"mcpServers": {"a": {"command": "x"}}}'})
    bench.trust_all(project)
    worktree, path = bench.new(project, "feat/x")
    bench.projects.remove(project)
    assert bench.projects.all() == bench.worktrees.all() == []
    assert (path / ".mcp.json").exists()
    again = bench.projects.add(repo, bench.env)
    assert (again.id, again.trusted) == (project, False)
    assert bench.read(worktree).parent == "main"


def test_a_project_that_was_moved_away_is_missing(bench):
    project, repo = bench.add()
    worktree, _ = bench.new(project, "feat/x")
    repo.rename(bench.folder / "away")
    assert bench.projects.refresh(project).missing and bench.read(worktree).missing
    with pytest.raises(Problem, match="no longer at"):
        bench.new(project, "feat/y")
    (bench.folder / "away").rename(repo)
    assert not bench.projects.refresh(project).missing and not bench.read(worktree).missing


def clone(bench, url):
    return bench.jobs.wait(bench.projects.clone(url, bench.env).id)


def test_a_clone_becomes_a_project_once(bench):
    first, second = (make_repo(bench.folder / owner / "shop").as_uri() for owner in "ab")
    job = clone(bench, first)
    assert job.progress >= 0.75
    assert bench.projects.get(job.result).path == str(bench.home.clones / "shop")
    assert bench.projects.get(clone(bench, second).result).name == "shop-2"
    assert clone(bench, first).result == job.result


def test_a_clone_takes_a_path_from_the_home_folder(bench):
    make_repo(bench.folder / "code" / "shop")
    assert bench.projects.get(clone(bench, "~/code/shop").result).name == "shop"


def test_a_refused_clone_never_prompts_and_shows_no_password(bench, caplog):
    class WantsLogin(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    caplog.set_level(logging.DEBUG)
    events = bench.events(JobChanged)
    with HTTPServer(("127.0.0.1", 0), WantsLogin) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        jobs = [
            clone(bench, f"http://{login}127.0.0.1:{server.server_port}/shop.git")
            for login in ("", "me:hunter2@", "hunter2@")
        ]
        server.shutdown()
    assert all("Sign in first" in job.error.hint for job in jobs)
    assert "hunter2" not in f"{events}{caplog.text}"
    assert list(bench.home.clones.iterdir()) == bench.projects.all() == []


def test_a_cancelled_clone_leaves_nothing(bench):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        job = bench.projects.clone(f"git://127.0.0.1:{silent.getsockname()[1]}/shop", bench.env)
        with silent.accept()[0]:
            bench.jobs.cancel(job.id)
            assert bench.jobs.wait(job.id).state == "cancelled"
    assert list(bench.home.clones.iterdir()) == []


def test_an_option_is_not_an_address(bench):
    with pytest.raises(Problem, match="not a repository's address"):
        bench.projects.clone("--upload-pack=x", bench.env)


def test_the_folder_picker_marks_repositories(tmp_path):
    make_repo(tmp_path / "Shop")
    for name in ("notes", ".hidden"):
        (tmp_path / name).mkdir()
    (tmp_path / "file").touch()
    folders = list_folders(str(tmp_path)).folders
    assert [(f.name, f.is_repository) for f in folders] == [("notes", False), ("Shop", True)]
