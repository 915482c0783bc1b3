import json
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.agents.claude.secrets import ClaudeSecrets
from autosteer.events.bus import Bus
from autosteer.traces import files, writer
from autosteer.traces.files import Place, TraceFiles
from autosteer.traces.rows import TraceFilter, page
from autosteer.traces.writer import TraceWriter

FIELDS = {
    *("timestamp", "sessionId", "direction", "rawMessage", "sdkVersion", "correlationId"),
    *("sequenceNumber", "messageType", "messageSubtype"),
}


def test_a_trace_has_both_directions_no_secret_and_rising_numbers(app):
    app.env["DEPLOY_TOKEN"] = "hunter2-hunter2"
    id = app.chat("ghp_" + "a" * 36 + ' %%tool Bash {"command": "printenv DEPLOY_TOKEN"}')
    if app.wait(id)["request"]:
        app.call("session.answer", id=id, decision="allow")
    assert "hunter2" in app.wait(id)["last_message"]
    app.stop()
    app.say(id, "again")
    file = app.home.traces / f"{id}.trace.jsonl"
    records = app.json("trace", id)

    assert all(set(record) == FIELDS and record["sessionId"] == id for record in records)
    assert [record["sequenceNumber"] for record in records] == list(range(1, len(records) + 1))
    prompt = next(record for record in records if record["messageType"] == "user")
    assert prompt["direction"] == "to-claude"
    result = next(record for record in records if record["messageType"] == "result")
    assert result["correlationId"] == prompt["rawMessage"]["uuid"]
    assert result["messageSubtype"] == "success"
    assert "hunter2" not in file.read_text()
    assert "ghp_" not in file.read_text()
    assert file.stat().st_mode & 0o077 == 0

    file.unlink()
    follow = [*app.command, "trace", id, "--follow"]
    with subprocess.Popen(follow, env=app.env, stdout=subprocess.PIPE) as following:
        app.say(id, "once more")
        assert json.loads(following.stdout.readline())["sequenceNumber"] > len(records)
        following.terminate()
    app.cli("project", "remove", "--yes")
    assert list(app.home.traces.iterdir()) == []


@settings(max_examples=30, derandomize=True, deadline=None)
@given(texts=st.lists(st.text(max_size=400), min_size=1, max_size=150))
def test_pages_cover_every_line_once_across_rotations(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("traces")
    before = writer.ROTATE_BYTES, writer.ROTATED_KEPT, files.SLICE_BYTES
    writer.ROTATE_BYTES, writer.ROTATED_KEPT, files.SLICE_BYTES = 9_000, 1000, 300
    try:
        for start in range(0, len(texts), 40):  # Each is a run, after one that crashed mid-line.
            trace = TraceWriter(folder, "s", Bus(), "1", 0)
            for text in texts[start : start + 40]:
                raw = {"type": "user", "text": text}
                trace.write("to-claude", raw, ClaudeSecrets({}).redacted(raw))
            trace.close()
            with (folder / "s.trace.jsonl").open("ab") as file:
                file.write(b'{"timestamp":"20')
        found, place = [], None
        while rows := page(TraceFiles(folder, "s"), TraceFilter(), place):
            found, place = rows + found, Place.parse(rows[0].id)
    finally:
        writer.ROTATE_BYTES, writer.ROTATED_KEPT, files.SLICE_BYTES = before
    assert [row.sequence for row in found] == list(range(1, len(texts) + 1))


def test_an_open_chats_trace_keeps_its_newest_lines_within_a_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "ROTATE_BYTES", 2_000)
    other = tmp_path / "other.trace.jsonl.rotated.1"
    other.touch()
    trace = TraceWriter(tmp_path, "s", Bus(), "1", 0)
    for _ in range(300):
        trace.write("from-claude", {}, b"{}")
    trace.close()
    kept = TraceFiles(tmp_path, "s")
    numbers = [json.loads(line)["sequenceNumber"] for _, line in kept.backwards()]
    assert 4_000 <= sum(file.stat().st_size for file in kept.all().values()) < 7_000
    assert numbers == list(range(300, 300 - len(numbers), -1))
    assert other.exists()


json_values = st.recursive(
    st.none()
    | st.integers()
    | st.text()
    | st.sampled_from(["sk-" + "a" * 30, "a://u:p@h", 'x"y\\zzzzzz']),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.just("api_key"), inner),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(json_values)
def test_redaction_leaves_json_without_the_secrets(value):
    text = json.dumps(json.loads(ClaudeSecrets({"MY_TOKEN": 'x"y\\zzzzzz'}).redacted(value)))
    assert not any(secret in text for secret in ("sk-aaaa", "u:p@", "zzzzzz"))


def test_json_rpc_lines_are_named_by_method_and_paired_with_their_own_request(tmp_path):
    chunk = {"update": {"sessionUpdate": "agent_message_chunk"}}
    trace = TraceWriter(tmp_path, "s", Bus(), "", 0)
    for direction, raw in [
        ("to-claude", {"jsonrpc": "2.0", "id": 0, "method": "prompt", "params": {"text": "Hi"}}),
        ("from-claude", {"id": 0, "method": "permission", "params": {}}),
        ("from-claude", {"method": "session/update", "params": chunk}),
        ("from-claude", {"method": "item/outputDelta", "params": {}}),
        ("from-claude", {"method": "item/started", "params": {"item": {"type": "reasoning"}}}),
        ("from-claude", {"id": 0, "error": {"message": "No"}}),
        ("to-claude", {"id": 0, "result": {}}),
    ]:
        trace.write(direction, raw, json.dumps(raw, separators=(",", ":")).encode())
    trace.close()

    def shown(show):
        return page(TraceFiles(tmp_path, "s"), TraceFilter(show=show))

    assert [(row.type, row.subtype) for row in shown("messages")] == [
        ("prompt", "request"),
        ("permission", "request"),
        ("item/started", "reasoning"),
        ("prompt", "error_response"),
        ("permission", "response"),
    ]
    ours, theirs, failure, answer = shown("control")
    assert ours.preview.startswith('{"text":"Hi"}')
    assert failure.correlation_id == ours.correlation_id != theirs.correlation_id
    assert answer.correlation_id == theirs.correlation_id
