"""An agent that leaves by itself, and is started again."""

import psutil

from tests.support.agents import StandIn, ccmanager_config, show, stand_in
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
    script(tools / "mcode", "").write_text("#!/usr/bin/env interpreter\n")
    (app.user_home / ".bashrc").write_text("PATH=~/tools:$PATH")
    listed, wanted = app.user_home / "grandchildren", app.user_home / "wanted"
    listed.touch()
    wanted.write_text("1")
    id = app.chat("do it", agent="mcode")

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


def test_the_prompts_of_a_turn_that_a_crash_cut_short_are_shown_again(app):
    ccmanager_config(app, commandPresets={"presets": [stand_in()]})
    id = app.chat("Finished", agent="stand-in")
    agent = StandIn(app, id)
    agent.print("\x1b]7501;state=working\x07")
    until(lambda: show(app, id)["spoken"])
    agent.print("\x1b]7501;state=done\x07")
    app.wait(id, "idle")
    for prompt in ("Under way", "Queued behind it"):
        app.call("session.send", id=id, text=prompt)
        until(lambda: not show(app, id)["unsent"])
        agent.print("\x1b]7501;state=working\x07")
    app.kill()
    assert show(app, id)["notice"].split("\n\n")[1:] == ["Under way", "Queued behind it"]
