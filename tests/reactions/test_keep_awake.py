import psutil

from autosteer.events.bus import Bus
from autosteer.reactions.keep_awake import KeepAwake
from autosteer.sessions.model import SessionChanged, SessionInfo, SessionRemoved
from tests.support.fake_time import FakeScheduler
from tests.support.stand_ins import script


def test_one_caffeinate_runs_while_any_agent_works(tmp_path):
    bus, before = Bus(), set(psutil.Process().children())
    KeepAwake(bus, FakeScheduler(), str(script(tmp_path / "caffeinate", "exec sleep 60")))

    def holders_after(id, state, agent="claude"):
        bus.publish(
            SessionChanged(SessionInfo.model_construct(id=id, agent=agent, state=state), None)
        )
        return set(psutil.Process().children()) - before

    assert not holders_after("shell", "busy", agent="shell")
    first = holders_after("a", "busy")
    assert len(first) == 1
    assert holders_after("b", "starting") == holders_after("a", "waiting") == first
    bus.publish(SessionRemoved("b"))
    assert not holders_after("a", "waiting")
