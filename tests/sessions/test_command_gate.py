"""An agent's commands read the user's environment file, whoever has started that agent."""

import subprocess

from autosteer.sessions.command_gate import CommandGate

FILE = "CLAUDE_ENV_FILE"


def greeting(env):
    command = ["/bin/bash", "-c", f'. "${FILE}" && echo "$GREETING"']
    return subprocess.run(command, env=env, capture_output=True, text=True).stdout


def test_a_child_may_start_its_parent_again_or_outlive_it(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "own.sh").write_text("GREETING=hello")
    parent, child = (CommandGate(tmp_path / "run", id) for id in ("parent", "child"))
    env = {FILE: str(tmp_path / "own.sh")}
    env |= parent.install(FILE, env)
    of_child = env | child.install(FILE, env)

    assert greeting(of_child | parent.install(FILE, of_child)) == "hello\n"
    parent.remove()
    assert greeting(of_child) == "hello\n"
