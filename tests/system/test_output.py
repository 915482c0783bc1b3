import pytest

from autosteer.events.bus import Bus
from autosteer.events.jobs import Jobs
from autosteer.events.scheduler import Scheduler
from autosteer.system.errors import Problem
from autosteer.system.output import WHOLE_CHARACTERS, Output, in_colour, plain_output

COLOURED = "\x1b[1;31mred\x1b[0m \x1b]8;;http://x\x1b\\link\x1b]0;title\x07\x1b(B\x1b[2K."


def test_no_escape_code_gets_through_wherever_the_output_is_cut():
    for at in range(len(COLOURED)):
        output = Output()
        assert output.add(COLOURED[:at]) + output.add(COLOURED[at:]) == "red link."
        assert output.start == COLOURED


def test_plain_text_has_the_last_state_of_a_progress_line():
    assert plain_output(f"1%\r2%\r\n{COLOURED}\r") == "2%\nred link."


def test_past_the_limit_the_start_and_the_end_are_kept():
    output = Output()
    for text in ("start", "x" * WHOLE_CHARACTERS, "y" * 100_000, "end"):
        output.add(text)
    assert output.start.startswith("startx") and len(output.start) == WHOLE_CHARACTERS
    assert "36,008 characters are left out" in output.end and output.end.endswith("yend")


def test_the_users_own_choice_of_colour_wins():
    assert in_colour({})["PY_COLORS"] == "1" and in_colour({"PY_COLORS": "0"})["PY_COLORS"] == "0"
    assert in_colour({"NO_COLOR": "1"}) == {"NO_COLOR": "1"}


def test_a_failed_jobs_whole_output_outlasts_the_server(tmp_path):
    def work(job):
        job.write_line(COLOURED)
        job.write("x" * 100_000)
        assert jobs.output(job.job.id, len(COLOURED)).text == "\n" + "x" * 100_000
        raise Problem("It failed.")

    jobs = Jobs(Bus(), Scheduler(), tmp_path / "outputs")
    job = jobs.wait(jobs.start("test", "Check", work).id)
    assert job.error.message == "It failed."
    later = Jobs(Bus(), Scheduler(), tmp_path / "outputs")
    assert later.output(job.id).text == f"{COLOURED}\n" + "x" * 100_000
    with pytest.raises(Problem, match="no longer kept"):
        later.output(f"../outputs/{job.id}")
