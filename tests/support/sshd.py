"""A real sshd on loopback, whose logins get an App's HOME and environment."""

import getpass
import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.stand_ins import script


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Sshd:
    """`ssh box` reaches it from the App `local`; `ssh stranger` finds an unknown host key."""

    def __init__(self, remote, local):
        folder, port = remote.folder / "ssh", free_port()
        folder.mkdir()
        for key in ("host", "user"):
            subprocess.run(
                ["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        self._key = Path(shutil.copy(folder / "user.pub", folder / "authorized_keys"))
        variables = " ".join(f'"{name}={value}"' for name, value in remote.env.items())
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {self._key}\nStrictModes no\nPermitUserRC no\n"
            f"PasswordAuthentication no\nKbdInteractiveAuthentication no\nSetEnv {variables}\n"
        )
        (folder / "known_hosts").write_text(f"box {(folder / 'host.pub').read_text()}")
        self._config = folder / "config"
        self._config.write_text(
            "Host box\n HostKeyAlias box\n"
            f"Host *\n HostName 127.0.0.1\n Port {port}\n User {getpass.getuser()}\n"
            f" IdentityFile {folder}/user\n IdentitiesOnly yes\n IdentityAgent none\n"
            f" UserKnownHostsFile {folder}/known_hosts\n BatchMode yes\n LogLevel QUIET\n"
        )
        # ssh finds its config through the password database, not through HOME.
        script(local.bin / "ssh", f'exec {shutil.which("ssh")} -F {folder}/config "$@"')
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        command = [program, "-De", "-f", folder / "sshd_config"]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={})
        assert "listening" in (line := self._process.stderr.readline()), line

    def configure_client(self, *lines):
        self._config.write_text("\n".join([*lines, self._config.read_text()]))

    def restrict_key(self, options):
        self._key.write_text(f"{options} {self._key.read_text()}")

    def drop_connections(self):
        for child in psutil.Process(self._process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if child.name().startswith("sshd"):
                    child.kill()

    def close(self):
        if self._process.poll() is None:
            self.drop_connections()
            self._process.terminate()
            self._process.communicate()
