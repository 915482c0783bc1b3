"""The built program, outside the checkout and with no Python or Node on PATH.

AUTOSTEER_DIST names a folder of files that are already built. Without it, the test builds its own.
"""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.e2e.screen import tool
from tests.release.main_job import do_main_job
from tests.support.agents import until_shown
from tests.support.app import ROOT, App
from tests.support.desktop import Window, virtual_desktop
from tests.support.sshd import Sshd
from tests.support.stand_ins import script
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def binary(tmp_path):
    dist = Path(os.environ.get("AUTOSTEER_DIST") or tmp_path / "dist")
    if not dist.exists():
        build = [sys.executable, ROOT / "build/release.py", "--binary-only", "--dist", dist]
        subprocess.run(build, check=True)
    if sys.platform == "darwin":
        archive = dist / f"autosteer-macos-{platform.machine()}.zip"
        subprocess.run(["ditto", "-x", "-k", archive, tmp_path], check=True)
        return tmp_path / "AutoSteer.app/Contents/MacOS/autosteer"
    return Path(shutil.copy(dist / f"autosteer-linux-{platform.machine()}", tmp_path / "my app"))


@pytest.fixture
def app(tmp_path, binary):
    with closing(App(tmp_path, [str(binary)])) as app:
        for program in [*Path("/bin").iterdir(), *Path("/usr/bin").iterdir()]:
            link = app.bin / program.name
            if not (program.name.startswith(("python", "node")) or link.is_symlink()):
                link.symlink_to(program)
        app.env["PATH"] = str(app.bin)
        yield app
    assert "Traceback" not in app.log(), app.log()


def test_the_built_program(app, binary):
    """One test, so that parallel workers do not each build it."""
    if sys.platform == "linux":
        refuses_what_it_cannot_unpack(app, binary)
    assert app.json("doctor", "--self-test")["ok"]
    do_main_job(app)
    leaks_nothing_to_its_children(app)
    runs_the_users_python_and_git(app)
    if sys.platform == "linux":
        names_the_missing_web_view(app)
        copies_itself_to_another_machine(app, binary)
        is_replaced_under_a_working_agent(app, binary)
    else:
        opens_its_mac_window(app)


def refuses_what_it_cannot_unpack(app, binary):
    whole = binary.read_bytes()
    for content, cause in [
        (whole[: len(whole) // 2], "is incomplete"),
        (whole[:-9000] + bytes(9000), "is damaged"),
    ]:
        binary.write_bytes(content)
        assert cause in app.cli("--version", code=1).stderr
    binary.write_bytes(whole)
    unwritable = {"AUTOSTEER_CACHE": str(app.repo / "README.md")}
    assert "Cannot write to" in app.cli("--version", code=1, env=unwritable).stderr
    assert list((app.user_home / ".cache/autosteer").iterdir()) == []

    first_runs = [subprocess.Popen([binary, "--version"], env=app.env) for _ in range(3)]
    assert [run.wait() for run in first_runs] == [0, 0, 0]
    assert "_AUTOSTEER_COMPLETE" in app.cli("completion", "bash").stdout


def leaks_nothing_to_its_children(app):
    own = {"LD_LIBRARY_PATH": str(app.folder / "users-own")}
    dump = app.folder / "git-environment"
    script(app.repo / ".git/hooks/post-checkout", f"env >'{dump}'")
    app.cli("project", "trust", "--yes")
    app.cli("worktree", "new", "hooked", env=own)
    seen = [dict(line.partition("=")[::2] for line in dump.read_text().splitlines())]
    for arguments in (["--shell"], ["Hello"]):
        id = app.json("session", "new", *arguments, env=own)["id"]
        seen.append(psutil.Process(app.wait(id, "idle")["pid"]).environ())
    bundle = str(Path(psutil.Process(app.client.address.pid).exe()).parent)
    for env in seen:
        assert sys.platform == "darwin" or env["LD_LIBRARY_PATH"] == own["LD_LIBRARY_PATH"]
        assert not [name for name in env if name.startswith(("_PYI", "SSL_", "AUTOSTEER_FILE"))]
        assert not [name for name, value in env.items() if bundle in value]


def runs_the_users_python_and_git(app):
    (app.folder / "users_own.py").write_text("import ssl, sys; print('Python of', sys.prefix)")
    own = {"PYTHONPATH": str(app.folder)}
    id = app.json("session", "new", "--shell", env=own)["id"]
    app.cli("session", "send", id, f"{sys.executable} -m users_own; git --version")
    until_shown(app, id, f"Python of {sys.prefix}\ngit version")


def names_the_missing_web_view(app):
    (app.bin / "xdg-open").unlink(missing_ok=True)
    for version in ("4.0", "4.1"):  # Unreadable, these hide the system's own.
        (app.folder / f"WebKit2-{version}.typelib").write_text("")
    with virtual_desktop() as desktop:
        done = app.cli(env={**desktop.env, "GI_TYPELIB_PATH": str(app.folder)})
    assert "apt install gir1.2-webkit2-4.1" in done.stderr
    assert "#link=" in done.stdout


def copies_itself_to_another_machine(app, binary):
    (app.folder / "box").mkdir()
    (app.bin / "ssh").unlink()
    with closing(App(app.folder / "box")) as remote, closing(Sshd(remote, app)):
        command = [binary, "--host", "box", "--browser", "--yes"]
        with subprocess.Popen(command, env=app.env, stdout=subprocess.PIPE) as link:
            printed = link.stdout.readline()
            link.terminate()
        assert b"?remote#link=" in printed
        assert (remote.user_home / ".local/bin/autosteer").read_bytes() == binary.read_bytes()


def is_replaced_under_a_working_agent(app, binary):
    cache, old = app.user_home / ".cache/autosteer", app.client.address
    with virtual_desktop() as desktop:
        window = Window(desktop, app)
        session = window.start_task("Note it" + tool("Bash", command="echo kept > note.txt"))
        window.wait_for_title("(1)")

        # The same program as another build: the stub's folder, with another id inside.
        new_id = old.build[:-4] + "next"
        shutil.copytree(cache / old.build, cache / new_id, symlinks=True)
        (cache / new_id / "_internal/build-id").write_text(new_id)
        stub, mark, archive = binary.read_bytes().partition(b'exec "$@"\n')
        binary.write_bytes(stub.replace(old.build.encode(), new_id.encode()) + mark + archive)

        assert "another build" in app.cli("session", "allow", session["id"]).stderr
        assert app.wait(session["id"])["state"] == "idle"
        assert Path(session["path"], "note.txt").read_text() == "kept\n"
        until(lambda: desktop.title().startswith(session["branch"]))
        window.close()

        window = Window(desktop, app)
        assert old.alive
        window.write("And now?")
        window.run("Restart the server to update")
        old.wait_until_gone()
        until(lambda: [folder.name for folder in cache.iterdir()] == [new_id])
        assert app.client.address.build == new_id
        # Only the new page can send it, and nothing tells when that has loaded.
        until(lambda: desktop.press("Return") or "And now?" in app.last_request())
        assert "Note it" in app.last_request()


def opens_its_mac_window(app):
    """No key can be sent without a permission that only a person can give, so it only looks."""
    app.call("ui.save", values={"worktree": None})
    with subprocess.Popen([*app.command, app.repo], env=app.env) as window:
        try:  # The page saves its selection once the bridge has given it a token.
            until(lambda: app.call("ui.load")["values"].get("worktree"), timeout=120)
        finally:
            window.terminate()
