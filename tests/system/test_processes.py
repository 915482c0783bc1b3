import signal
import subprocess
import uuid
from dataclasses import replace

import psutil
import pytest

from autosteer.system.environment import RUN_MARKER
from autosteer.system.processes import RunHandle, end_runs

# Each line starts a process that only one of the handles can find, and prints its pid.
FAMILY = """
(trap '' TERM HUP; exec sh -c 'echo $$; exec sleep 600') &
(env -i sh -c 'echo $$; exec sleep 600' &)
(perl -MPOSIX -e 'setsid; exec @ARGV' sh -c 'echo $$; exec sleep 600' &)
perl -MPOSIX -e 'setsid; exec @ARGV' env -i sh -c 'echo $$; exec sleep 600' &
echo $$; wait
"""


@pytest.fixture
def start():
    started = []

    def start(script, pids=1, marked=True):
        marker = uuid.uuid4().hex
        child = subprocess.Popen(
            ["sh", "-c", script],
            env={"PATH": "/usr/bin:/bin"} | ({RUN_MARKER: marker} if marked else {}),
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        family = [psutil.Process(int(child.stdout.readline())) for _ in range(pids)]
        started.append((child, family))
        return child, RunHandle.of(marker, child.pid), family

    yield start
    for child, family in started:
        for process in alive(family):
            process.kill()
        child.stdout.close()
        child.wait()


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("pid_known", [True, False])
def test_ends_the_whole_family_and_no_other(start, pid_known):
    _, handle, family = start(FAMILY, 5)
    _, _, neighbours = start(FAMILY, 5)
    _, _, bystander = start("echo $$; exec sleep 600", marked=False)
    end_runs([handle if pid_known else RunHandle.of(handle.marker, None)], grace=0.1)
    assert alive(family) == []
    assert alive(neighbours + bystander) == neighbours + bystander


def test_a_program_gets_sigterm_and_time_to_save(start, tmp_path):
    # The child reports, since until its exec it has the trap too, and would lose the signal.
    helper = "sh -c 'echo $PPID; exec sleep 600'"
    script = f"trap 'sleep 0.2; touch {tmp_path}/saved; exit 7' TERM; {helper} & wait"
    child, handle, _ = start(script)
    child.send_signal(signal.SIGSTOP)
    end_runs([handle], grace=3600)
    assert (tmp_path / "saved").exists()
    assert child.wait() == 7


def test_a_reused_pid_is_left_alone(start):
    _, handle, family = start("echo $$; exec sleep 600", marked=False)
    end_runs([replace(handle, created=handle.created - 5)], grace=0)
    assert alive(family) == family
    end_runs([handle], grace=0)
    assert alive(family) == []


def test_ends_a_process_that_keeps_forking(start):
    _, handle, _ = start("trap '' TERM; echo $$; while :; do sleep 600 & sleep 0.01; done")
    end_runs([handle], grace=0.1)
    environments = [p.info["environ"] or {} for p in psutil.process_iter(["environ"])]
    assert handle.marker not in [env.get(RUN_MARKER) for env in environments]


@pytest.mark.parametrize("call", ["environ", "cmdline"])
def test_a_process_that_macos_cannot_describe_spares_no_other(start, monkeypatch, call):
    def fail(process):
        raise SystemError(f"proc_{call} returned a result with an exception set")

    child, handle, family = start("trap 'exit 7' TERM; echo $$; while :; do sleep 0.05; done")
    monkeypatch.setattr(psutil.Process, call, fail)
    end_runs([handle], grace=60)
    assert alive(family) == []
    assert child.wait() == 7


def test_an_orphan_whose_environment_is_hidden_is_found_by_its_session(start, monkeypatch):
    """macOS hides that of its own programs, such as /bin/sleep."""
    child, handle, family = start("sleep 600 & echo $!")
    neighbour, _, bystander = start("sleep 600 & echo $!")
    child.wait()
    neighbour.wait()
    monkeypatch.setattr(psutil.Process, "environ", lambda process: {})
    end_runs([replace(handle, created=psutil.boot_time() - 60)], grace=0)
    assert alive(family) == family
    end_runs([handle], grace=0)
    assert alive(family + bystander) == bystander
