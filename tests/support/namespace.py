"""Running a command with no network but its own loopback, and mounts of its own."""

import shutil
import subprocess

import pytest

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]


def isolated(*command):
    script = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"'
    return [*UNSHARE, "sh", "-c", script, "sh", *map(str, command)]


def require_namespaces():
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("This needs Linux's user namespaces")
