import re
import subprocess
import sys

from tests.support.app import ROOT
from tests.support.namespace import isolated, require_namespaces
from tests.support.ui import build_ui

SENDING = "trace=connect,sendto,sendmsg,sendmmsg"
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"')


def test_nothing_connects_anywhere_but_to_our_server_and_the_agents_api(tmp_path):
    require_namespaces()
    build_ui()
    log = tmp_path / "calls"
    strace = ["strace", "--follow-forks", "--seccomp-bpf", "-s0", "-e", SENDING, "-o", log]
    work = [sys.executable, "-m", "tests.faults.offline", tmp_path]
    done = subprocess.run(isolated(*strace, *work), cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    reached = set(ADDRESS.findall(log.read_text()))
    assert reached == {(port, "127.0.0.1") for port in done.stdout.split()}
