import subprocess
import sys

from autosteer.worktrees.ports import listening_ports

LISTENS = (
    "import socket, sys; s = socket.create_server(('127.0.0.1', 0));"
    "print(s.getsockname()[1], flush=True); sys.stdin.read()"
)
LAUNCHER = f"""
import subprocess, sys
for group in (None, 0):
    child = subprocess.Popen([sys.executable, "-c", {LISTENS!r}], stdout=-1, process_group=group)
    print(int(child.stdout.readline()), flush=True)
child.wait()
"""


def test_the_port_of_an_agent_behind_its_launcher_is_not_a_dev_server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", LAUNCHER], process_group=0, **pipes) as agent:
        own, of_a_command = int(agent.stdout.readline()), int(agent.stdout.readline())
        assert listening_ports({agent.pid: True}) == [of_a_command]
        assert listening_ports({agent.pid: False}) == sorted([own, of_a_command])
