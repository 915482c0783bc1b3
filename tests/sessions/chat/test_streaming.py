"""Streamed text is read in batches, which changes neither its order nor its trace."""

import json
import sys
from contextlib import closing
from queue import SimpleQueue

import pytest

from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.chat import ChatSetup
from autosteer.events.bus import Bus
from autosteer.events.scheduler import Scheduler
from autosteer.sessions.chat import pacing
from autosteer.sessions.chat.pacing import Pacer, Watchers
from autosteer.sessions.chat.process import ChatProcess
from autosteer.sessions.runs import Launch
from autosteer.traces.files import TraceFiles
from autosteer.traces.writer import Traced, TraceWriter


class Reader:
    """A reading thread on a clock of its own."""

    def __init__(self, is_watched=False):
        self.now, self._is_watched = 0.0, is_watched
        self.pacer = Pacer(lambda: self.now)

    def read(self, after=0.001, size=300, is_streaming=True):
        self.now += after
        pause = self.pacer.pause_after(size, is_streaming, self._is_watched)
        self.now += pause
        return pause

    def stream(self, seconds):
        end = self.now + seconds
        while self.now < end:
            pause = self.read()
        return pause


def test_a_pause_grows_with_the_stream_up_to_a_limit_that_is_short_while_someone_watches():
    reader = Reader()
    assert reader.read() == 0
    assert 0 < reader.stream(0.1) <= 0.011
    assert reader.stream(5) == pacing.UNWATCHED_SECONDS
    assert Reader(is_watched=True).stream(5) == pacing.WATCHED_SECONDS


def test_text_that_comes_slowly_is_never_held_back_from_a_watcher():
    reader = Reader(is_watched=True)
    assert {reader.read(after=0.02) for _ in range(100)} == {0}


@pytest.mark.parametrize(
    "event", [{"after": 1}, {"is_streaming": False}, {"size": 65_536}, {}], ids=str
)
def test_silence_another_line_a_full_pipe_or_a_line_of_ours_ends_the_pauses(event):
    reader = Reader()
    reader.stream(5)
    if not event:
        reader.pacer.hurry()
        reader.pacer.wait(3600)
    assert reader.read(**event) == 0


def test_a_chat_is_watched_until_its_last_watcher_leaves():
    watchers = Watchers()
    with watchers.watching("a"):
        with watchers.watching("a"):
            assert "b" not in watchers
        assert "a" in watchers
    assert "a" not in watchers


def _acp_piece(text):
    update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
    return {"method": "session/update", "params": {"update": update}}


PIECES = {
    "claude": lambda text: {
        "type": "stream_event",
        "event": {"type": "content_block_delta", "delta": {"text": text}},
    },
    "codex": lambda text: {"method": "item/agentMessage/delta", "params": {"delta": text}},
    "gemini": _acp_piece,
}
# It stops in the middle of a line until it is told something.
AGENT = "import os, sys; os.write(1, sys.argv[1].encode()); input(); print(sys.argv[2], end='')"


@pytest.mark.parametrize("agent", PIECES)
def test_lines_keep_their_order_and_their_places_in_the_trace(agent, tmp_path):
    piece, other = PIECES[agent], {"type": "keep_alive", "method": "other"}
    lines = [piece("a"), piece("b"), other, piece("token="), piece("hunter"), piece("\nc")]
    text, bus, traced = "\n\n".join(map(json.dumps, lines)), Bus(), []
    bus.subscribe(Traced, lambda event: traced.extend(event.placed()))
    protocol = next(a for a in ADAPTERS.values() if a.chat_id == agent).protocol(
        ChatSetup(), {}, {}.get
    )
    launch = Launch([sys.executable, "-Sc", AGENT, text[:-9], text[-9:]], tmp_path, {})
    trace, heard = TraceWriter(tmp_path, "s", bus, "", 0), SimpleQueue()
    said = [protocol.hear(json.dumps(line).encode()).message for line in lines]
    with closing(ChatProcess(launch, protocol, Scheduler(), trace)) as process:
        process.listen(heard.put, heard.put, heard.put)
        assert [heard.get(timeout=30) for _ in range(3)] == [said[:2], said[2], said[3:5]]
        process.write({})
        assert heard.get(timeout=30) == said[5:]
        assert "exited with status 0" in heard.get(timeout=30)
    assert traced == list(TraceFiles(tmp_path, "s").backwards())[::-1]
    records = [json.loads(line) for _, line in traced]
    assert [record["sequenceNumber"] for record in records] == list(range(1, 8))
    raws = [record["rawMessage"] for record in records]
    assert raws[:6] == [*lines[:4], piece("[redacted]"), {}]
