"""An agent that leaves by itself, and is started again."""

import psutil

from tests.support.agents import show
from tests.support.stand_ins import script
from tests.support.waiting import until


def test_an_agent_that_quits_before_its_turn_is_not_done_and_each_restart_leaves_nothing(app):
    # As with a program from npm, its interpreter too is found only through the rc file.
    tools = app.user_home / "tools"
    script(
        tools / "interpreter",
        """
        (trap '' TERM HUP; sleep 300 & echo $! >> ~/grandchildren; wait) &
        until [ "$(wc -l < ~/grandchildren)" -eq "$(cat ~/wanted)" ]; do sleep 0.01; done
        """,
    )
    script(tools / "kimi", "").write_text("#!/usr/bin/env interpreter\n")
    (app.user_home / ".bashrc").write_text("PATH=~/tools:$PATH")
    listed, wanted = app.user_home / "grandchildren", app.user_home / "wanted"
    listed.touch()
    wanted.write_text("1")
    id = app.chat("do it", agent="kimi")

    def has_left(runs):
        pids = [int(pid) for pid in listed.read_text().split()]
        living = [p for p in psutil.process_iter(["status"]) if p.pid in pids]
        gone = all(p.info["status"] == psutil.STATUS_ZOMBIE for p in living)
        return len(pids) == runs and gone and show(app, id)["state"] == "exited"

    until(lambda: has_left(1))
    assert (show(app, id)["unseen"], show(app, id)["unsent"]) == (False, ["do it"])
    wanted.write_text("2")
    app.call("session.start", id=id)
    until(lambda: has_left(2))
