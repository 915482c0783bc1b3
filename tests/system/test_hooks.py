import os

import psutil
import pytest

from autosteer.system.errors import Problem
from autosteer.system.hooks import OUTPUT_KEPT, run_hook
from tests.support.waiting import until

ENV = {"PATH": os.environ["PATH"]}


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_value_stays_text_and_a_failure_shows_the_output(tmp_path):
    env = {**ENV, "BRANCH": "$(touch pwned); x"}
    result = run_hook('echo "$BRANCH"; printf "\\377" >&2; cat; exit 3', tmp_path, env, 30)
    with pytest.raises(Problem, match=r"The hook exited with status 3:\n\$\(touch pwned\); x\n"):
        result.check("The hook")
    assert not list(tmp_path.iterdir())


def test_errors_can_be_kept_apart(tmp_path):
    errors = []
    result = run_hook("echo a; echo b >&2", tmp_path, ENV, 30, write_errors=errors.append)
    assert (result.output, errors, result.failure) == ("a\n", ["b\n"], None)


def test_a_flood_is_cut_and_stopped_at_the_limit(tmp_path):
    result = run_hook("yes", tmp_path, ENV, 0.5)
    assert (len(result.output), result.failure) == (OUTPUT_KEPT, "did not finish in 0.5 seconds")


def test_a_cancel_ends_all_that_it_started(tmp_path):
    stops = []
    result = run_hook(
        "sleep 99 & echo $!; wait",
        tmp_path,
        ENV,
        60,
        write=lambda _: until(lambda: stops)[0](),
        on_cancel=stops.append,
    )
    assert result.failure == "was cancelled"
    assert is_gone(result.output)


def test_a_daemon_that_it_leaves_is_neither_waited_for_nor_ended(tmp_path):
    os.mkfifo(tmp_path / "go")
    result = run_hook("(cat go; echo late; touch alive) &", tmp_path, ENV, 60)
    assert result.failure is None
    (tmp_path / "go").write_text("now")
    until((tmp_path / "alive").exists)


def test_a_failure_quotes_the_output_without_its_colours_and_apart_from_the_next_step(tmp_path):
    result = run_hook(r"printf '\033[1;31m2 failed\033[39m'; exit 1", tmp_path, ENV, 30)
    with pytest.raises(Problem) as failure:
        result.check("The check", "Fix it.")
    assert str(failure.value) == "The check exited with status 1:\n2 failed\nFix it."
