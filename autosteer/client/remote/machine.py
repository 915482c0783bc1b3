"""A remote server as the window sees it. Whatever that server says is treated as data."""

import errno
import json
import os
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from autosteer import __version__
from autosteer.client.client import Client
from autosteer.client.follow import follow
from autosteer.client.machine import Page
from autosteer.client.remote.install import start_remote_end
from autosteer.client.remote.relay import Relay
from autosteer.client.remote.ssh import Script, Ssh
from autosteer.system import desktop, editors
from autosteer.system.errors import Problem
from autosteer.system.paths import Home

_LOOPBACK = ("localhost", "127.0.0.1", "0.0.0.0", "::1")
# Logins that are refused in quick succession get an address banned.
_AFTER_DENIAL_SECONDS = 60


class RemoteClient(Client):
    """Its token stands for the remote login's environment: ours stays on this machine."""

    def __init__(self, port: int, token: str) -> None:
        self.port, self._remote_token = port, token

    def _token(self) -> str:
        return self._remote_token

    def _context(self) -> dict[str, object]:
        return {}


class RemoteMachine:
    def __init__(self, host: str, home: Home) -> None:
        self.host: str | None = host
        self._name, self._home = host, home
        # Not in TMPDIR, which may be too long for a socket's path.
        self._folder = Path(tempfile.mkdtemp(prefix="autosteer-", dir="/tmp"))
        self._relay = Relay(host)
        self._lock = threading.RLock()
        self._ssh: Ssh | None = None
        self._end: Script | None = None
        self._client = RemoteClient(self._relay.server_port, "")
        self._server_version = __version__
        self._tunnels = 0
        self._forwards: dict[int, int] = {}  # The local port of each remote one.
        self._denial: tuple[float, Problem] | None = None
        self.page = Page(self._client.url, __version__)

    def connect(
        self, binary: Path | None = None, consent: Callable[[str], None] | None = None
    ) -> Client:
        with self._lock:
            ssh = self._link()
            if self._end and self._end.running:
                return self._client
            self._relay.tunnel = None
            end = start_remote_end(ssh, self._name, binary, consent)
            try:
                server = json.loads(end.answer() or "")
                port, token = int(server["port"]), str(server["token"])
                self._server_version = str(server["version"])
            except (ValueError, LookupError, TypeError):
                end.close()
                message = f"The server on {self._name} did not start: {end.complaint()}."
                raise Problem(message, "Run `autosteer doctor` there.") from None
            self._tunnels += 1
            tunnel = self._folder / f"server-{self._tunnels}"
            ssh.forward(str(tunnel), port)
            self._relay.tunnel = (tunnel, port)
            client = RemoteClient(self._relay.server_port, token)
            try:
                client.call("server.status")  # sshd judges a forward only once it is used.
            except Problem as problem:
                end.close()
                raise self._note_denial(ssh.refusal_to_forward() or problem) from None
            self._client, self._end = client, end
            return client

    def running(self) -> Client | None:
        return self._client if self._end and self._end.running else None

    def pass_on_notifications(self) -> None:
        """Show the remote's notifications for ever.

        It also brings a lost link back, which a browser could not ask for.
        """
        for row in follow(self.connect, "/ws/notifications", only_new=True):
            with suppress(Problem):
                desktop.notify(f"{row['title']} ({self._name})", str(row["body"]), os.environ)

    def page_token(self) -> str:
        return str(self.connect().call("client.token")["token"])

    def waiting_update(self) -> str | None:
        return __version__ if self._server_version != __version__ else None

    def restart(self) -> None:
        with self._lock:
            self.connect().call("server.stop")
            if self._end:
                self._end.answer()  # It ends with the server.

    def open_link(self, url: str) -> None:
        """A link to localhost there gets a forward, and so does a sign-in's reply."""
        for reply in parse_qs(urlsplit(url).query).get("redirect_uri", [])[:1]:
            port = _loopback_port(reply)
            if port and self._forward(port) != port:
                message = f"Signing in needs port {port}, which is in use on this machine."
                raise Problem(message, "Close the program that uses it, and sign in again.")
        if port := _loopback_port(url):
            url = urlsplit(url)._replace(netloc=f"localhost:{self._forward(port)}").geturl()
        desktop.open_link(url)

    def open_in_editor(self, worktree_id: str, path: str | None, line: int) -> None:
        place = self.connect().call("editor.place", worktree_id=worktree_id, path=path)
        host = self._name.removeprefix("ssh://")
        editors.open_remote(self._home, host, str(place), None if path is None else line)

    def close(self) -> None:
        for process in (self._end, self._ssh):
            if process:
                process.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _link(self) -> Ssh:
        if self._denial and time.monotonic() < self._denial[0]:
            raise self._denial[1]
        if self._ssh and self._ssh.alive:
            return self._ssh
        if self._end:
            self._end.close()
        try:
            self._ssh = ssh = Ssh(self._name, self._folder, again=bool(self._ssh))
        except Problem as problem:
            raise self._note_denial(problem) from None
        forwards, self._forwards = self._forwards, {}
        for remote, local in forwards.items():
            with suppress(Problem):  # The next click on its link finds it another port.
                ssh.forward(f"localhost:{local}", remote, "localhost")
                self._forwards[remote] = local
        return ssh

    def _note_denial(self, problem: Problem) -> Problem:
        if problem.code == "ssh_denied":
            self._denial = (time.monotonic() + _AFTER_DENIAL_SECONDS, problem)
        return problem

    def _forward(self, port: int) -> int:
        with self._lock:
            ssh = self._link()
            if port not in self._forwards:
                local = _free_port(port)
                ssh.forward(f"localhost:{local}", port, "localhost")
                self._forwards[port] = local
            return self._forwards[port]


def _loopback_port(url: str) -> int | None:
    try:
        parts = urlsplit(url)
        default = {"http": 80, "https": 443}.get(parts.scheme)
        return (parts.port or default) if default and parts.hostname in _LOOPBACK else None
    except ValueError:
        raise Problem(f"{url} is not a valid link.", code="bad_input") from None


def _free_port(wanted: int) -> int:
    """ssh settles for one of localhost's two addresses, and a browser may choose the other."""
    if _can_listen(wanted):
        return wanted
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _can_listen(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
        socket.create_server(("::1", port), family=socket.AF_INET6).close()
    except OSError as error:  # A machine may have no IPv6.
        return error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)
    return True
