"""`--host`, through a real sshd on loopback."""

import base64
import http.client
import os
import shlex
import socket
import socketserver
import sys
import tempfile
import threading
import urllib.request
from contextlib import closing, suppress
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import islice
from queue import SimpleQueue

import pytest

from autosteer.client.follow import follow
from autosteer.client.remote.machine import RemoteMachine
from autosteer.client.remote.relay import Relay
from autosteer.system.errors import Problem
from tests.e2e.screen import tool
from tests.support.app import App
from tests.support.desktop import Window, virtual_desktop
from tests.support.sshd import Sshd, free_port
from tests.support.stand_ins import StandIn, script
from tests.support.ui import build_ui
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs sshd and Xvfb.")

CONTRARY_CONFIG = (
    *("IgnoreUnknown UseKeychain", "UseKeychain yes"),
    *("SessionType none", "StdinNull yes", "ForkAfterAuthentication yes"),
    *("RemoteCommand true", "RequestTTY force", "ControlMaster auto", "ControlPersist yes"),
)


@pytest.fixture
def remote(tmp_path):
    (tmp_path / "box").mkdir()
    with closing(App(tmp_path / "box")) as remote:
        (remote.user_home / ".bashrc").write_text("printf 'Welcome, with no line end'\n")
        yield remote


@pytest.fixture
def sshd(remote, app):
    with closing(Sshd(remote, app)) as sshd:
        yield sshd


def program_at(file, app):
    return script(file, f'exec {shlex.join(app.command)} "$@"')


def test_the_window_copies_the_program_and_outlives_a_dropped_link(app, remote, sshd):
    app.env["LAPTOP_SECRET"] = "stays here"
    sshd.configure_client(*CONTRARY_CONFIG)
    editor, notifier = StandIn(app.bin, "code"), StandIn(app.bin, "notify-send")
    binary = program_at(app.folder / "autosteer-linux", app)

    assert "Host key verification failed" in app.cli("--host", "stranger", code=1).stderr
    assert "not installed on box" in app.cli("--host", "box", code=1).stderr
    installed = script(remote.user_home / ".local/bin/autosteer", "echo autosteer 0.0.1")
    refusal = app.cli("--host", "box", "--binary", binary, code=1).stderr
    assert "box has AutoSteer 0.0.1" in refusal and "--yes" in refusal
    broken = script(app.folder / "broken", "echo It is incomplete >&2; exit 1")
    assert "incomplete" in app.cli("--host", "box", "--binary", broken, "-y", code=1).stderr
    assert "0.0.1" in installed.read_text()

    with virtual_desktop() as desktop:
        arguments = ["--host", "box", "--binary", binary, "--yes", remote.repo]
        window = Window(desktop, app, *arguments, server=remote)
        assert desktop.title() == "main · AutoSteer on box"
        command = "echo secret=$LAPTOP_SECRET home=$HOME"
        session = window.start_task("Look" + tool("Bash", command=command))
        window.wait_for_title("(1)")
        pid = remote.wait(session["id"], "waiting")["pid"]

        sshd.drop_connections()
        remote.call("session.answer", id=session["id"], decision="allow")
        done = remote.wait(session["id"])
        assert done["pid"] == pid
        assert f"secret= home={remote.user_home}" in done["last_message"]
        until(lambda: desktop.title().startswith(session["branch"]))

        window.run("Open in editor")
        place = f"vscode-remote://ssh-remote+box{session['path']}"
        assert editor.next_call()["args"] == [f"--folder-uri={place}"]
        window.run("README.md:2")
        until(lambda: "'line': 2" in window.drafts() or desktop.press("Return"))
        window.run("Open this file in editor")
        place = ["--remote", "ssh-remote+box", "--goto", f"{session['path']}/README.md:2"]
        assert editor.next_call()["args"] == place

        remote.chat("%%text Out of view")
        until(lambda: "Out of view" in str([call["args"] for call in notifier.calls()]))
        window.close()
    assert not app.home.database.exists()  # No server was started on this side.
    until(lambda: not app.processes())

    sshd.restrict_key("no-port-forwarding")
    assert "does not allow port forwarding" in app.cli("--host", "box", code=1).stderr
    sshd.close()
    assert "Connection refused" in app.cli("--host", "box", code=1).stderr


def test_links_and_attachments_cross_the_link(app, remote, sshd, monkeypatch):
    program_at(remote.user_home / ".local/bin/autosteer", app)
    newer = (app.bin / "ssh").rename(app.bin / "newer-ssh")
    refusal = 'case "$*" in *SessionType*|*StdinNull*|*ForkAfter*) exit 255; esac'
    script(app.bin / "ssh", f'{refusal}; exec {newer} "$@"')  # As OpenSSH before 8.7 does.
    browser = StandIn(app.bin, "xdg-open")
    (long := app.folder / ("t" * 100)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long))
    monkeypatch.setattr(os, "environ", app.env)
    monkeypatch.chdir(remote.repo)
    with (
        closing(RemoteMachine("box", app.home)) as machine,
        HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as dev_server,
    ):
        threading.Thread(target=dev_server.serve_forever, daemon=True).start()
        # On loopback both machines have the same ports, so this one counts as taken here.
        taken = dev_server.server_port
        machine.open_link(f"http://localhost:{taken}/README.md")
        [link] = browser.next_call()["args"]
        assert f":{taken}/" not in link
        assert urllib.request.urlopen(link).read() == b"# Shop\n"

        sshd.drop_connections()
        until(lambda: not machine._ssh.alive)
        assert machine.connect().call("folder.list")["path"] == str(remote.user_home)
        assert urllib.request.urlopen(link).read() == b"# Shop\n"
        dev_server.shutdown()

        content = base64.b64encode(b"A line of the log\n" * 5000).decode()
        attached = machine.connect().call("attachment.add", name="build.log", content=content)
        assert remote.call("attachment.get", id=attached["id"]) == content

        sign_in = "https://example.com/authorize?redirect_uri=http%3A%2F%2Flocalhost%3A{}%2Fdone"
        with pytest.raises(Problem, match=f"needs port {taken}"):
            machine.open_link(sign_in.format(taken))
        port = free_port()
        machine.open_link(sign_in.format(port))
        assert browser.next_call()["args"] == [sign_in.format(port)]
        with pytest.raises(OSError, match="in use"):
            socket.create_server(("127.0.0.1", port))
        with pytest.raises(Problem, match="Only http"):
            machine.open_link(f"file://{app.repo}/README.md")

        with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6) as ours:
            taken = ours.getsockname()[1]  # On IPv6 only, as Node's dev servers often are.
            machine.open_link(f"http://localhost:{taken}/")
            assert f":{taken}/" not in browser.next_call()["args"][0]


def test_what_a_dropped_link_missed_is_notified_once_unless_it_is_over(app):
    notifier = StandIn(app.bin, "notify-send")
    app.chat("%%text Before")
    notifier.next_call()
    sockets, is_up = [], threading.Event()
    is_up.set()

    class Link:
        def open_socket(self, path):
            is_up.wait()
            sockets.append(app.client.open_socket(path))
            return sockets[-1]

    heard = SimpleQueue()
    notices = follow(Link, "/ws/notifications", only_new=True)
    threading.Thread(target=lambda: [*map(heard.put, islice(notices, 3))], daemon=True).start()
    until(lambda: sockets)
    app.chat("%%text Linked")
    assert heard.get(timeout=60)["body"] == "Linked"

    is_up.clear()
    sockets[0].close()
    app.wait(over := app.chat("%%text Seen since"))
    app.call("session.close", id=over, confirmed=True)
    app.wait(app.chat("%%text Missed"))
    is_up.set()
    assert heard.get(timeout=60)["body"] == "Missed"
    app.chat("%%text After")
    assert heard.get(timeout=60)["body"] == "After"


def test_nothing_that_a_remote_server_sends_becomes_a_page(tmp_path, monkeypatch):
    build_ui()
    asked = []

    class Misbehaving(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline())
            http.client.parse_headers(self.rfile)
            status = b"307" if b"redirect" in asked[-1] else b"200"
            head = b"Content-Type: text/html\r\nLocation: /\r\nContent-Length: 8\r\n"
            self.wfile.write(b"HTTP/1.1 " + status + b" OK\r\n" + head + b"\r\n<script>")

    def fetch(method, path, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", relay.server_port)) as connection:
            connection.request(method, path, headers=headers)
            reply = connection.getresponse()
            assert "Location" not in reply.headers
            assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
            return reply.status, reply.headers["Content-Type"], reply.read()

    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    with socketserver.UnixStreamServer("server", Misbehaving) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        relay = Relay("box")
        assert fetch("POST", "/api/x")[0] == 502
        relay.tunnel = ("server", 1)
        assert b'<div id="root">' in fetch("GET", "/?window")[2]
        for path in ("/api/x", "/ws/app", "/assets/theirs.js", "/assets/../../app.py"):
            assert fetch("GET", path)[0] == 404
        assert fetch("POST", "/api/x", Origin="https://example.com")[0] == 403
        assert fetch("POST", "/api/x", Host="example.com")[0] == 403
        assert fetch("POST", "/api/x", **{"Content-Length": "9" * 12})[0] == 413
        assert asked == []
        assert fetch("POST", "/api/x") == (200, "application/json", b"<script>")
        assert fetch("POST", "/api/redirect")[0] == 502
        assert fetch("GET", "/ws/app", **{"Sec-WebSocket-Key": "x"})[0] == 403
        server.shutdown()
