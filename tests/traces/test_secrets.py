"""Secrets in what Claude reads and writes stay out of the trace."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.agents.claude.secrets import ClaudeSecrets
from tests.support.repos import write


def test_a_password_in_a_file_that_claude_reads_or_writes_is_masked(app):
    write(app.repo, {".env": "PORT=4711\nDB_PASSWORD=correct horse\n"})
    read = {"file_path": str(app.repo / ".env")}
    # The scripted model streams this in two halves, which part inside the value.
    written = {"file_path": "b", "content": "API_TOKEN=" + "battery" * 20}
    prompt = f"%%tool Read {json.dumps(read)} %%tool Write {json.dumps(written)}"
    id = app.chat(prompt, mode="acceptEdits")
    assert app.wait(id)["state"] == "idle" and "correct horse" in app.last_request()
    trace = (app.home.traces / f"{id}.trace.jsonl").read_text()
    assert "horse" not in trace and "battery" not in trace and "PORT=4711" in trace


WITH_SECRETS = [
    'export db_password = "a \\"hunter"',
    "  password: hunter",
    '{"clientSecret": "hunter", "port": 1}',
    "SECRET_KEY_BASE=hunter",
    "STRIPE_KEY='hunter'",
    "MYSQL_PWD=hunter",
    "SMTP_PASS=hunter",
    "'api-key' => 'hunter',",
    "Authorization: Basic hunter",
    "//registry.example/:_authToken=hunter",
    "DB_PASSWORD_PROD=hunter",
    "API_KEY_2: hunter",
    "mysql --password hunter",
    "deploy --db-password 'a hunter' --fast",
    'run(["deploy", "--api-key", "a hunter"])',
    "machine example.com login me password hunter",
    "machine example.com password hunter login me",
    "1\tmachine example.com\r\n2\t  login me\r\n3\t  password hunter\r",
    "<password>a hunter</password>",
    '<db:clientSecret kind="plain">\n  hunter\n</db:clientSecret>',
    "<Password><![CDATA[hunter]]></Password>",
    "define( 'DB_PASSWORD', 'it\\'s a hunter' );",
    'define("AUTH_SALT", "a \\"hunter");',
    "postgres://me:a/hunter@db/shop",
    "postgres://me:a@hunter@db/shop",
    "first\nsk-hunter0123456789abcdefghij",
]


@pytest.mark.parametrize("line", WITH_SECRETS)
def test_an_assignment_is_masked_and_the_next_line_is_not(line):
    hidden = ClaudeSecrets({}).hidden_in(f"{line}\nnext")
    assert "hunter" not in hidden and hidden.endswith("\nnext")


@pytest.mark.parametrize(
    "text",
    [
        "Invalid token: it expired",
        "if token == x:",
        "max_tokens=5",
        "token_count = 5",
        "PASSWORD_FILE=/run/db",
        "docker login --password-stdin example.com",
        "psql --no-password shop",
        "psql --password --host db",
        "Enter your login and password here",
        "Give <user> and <password> in that order",
        "define('DB_NAME', 'shop');",
        "http://localhost:3000/@vite/client",
        "http://[::1]:3000/@vite/client",
    ],
)
def test_prose_and_comparisons_stay(text):
    assert ClaudeSecrets({}).hidden_in(text) == text


def test_a_secret_that_was_read_is_masked_when_it_is_quoted():
    secrets = ClaudeSecrets({})
    secrets.hidden_in("DB_PASSWORD=hunter2hunter2")
    assert "hunter" not in secrets.hidden_in("It is hunter2hunter2.")


def test_a_qualified_variable_of_the_environment_is_masked_wherever_it_shows():
    secrets = ClaudeSecrets({"DB_PASSWORD_PROD": "correct horse", "TOKEN_FILE": "/run/mounted"})
    assert secrets.hidden_in("correct horse /run/mounted") == "[redacted] /run/mounted"


def test_a_secret_that_starts_with_an_escape_leaves_later_escapes_whole():
    hidden = ClaudeSecrets({}).hidden_in("token=\x01password\nthe \x01password")
    assert hidden.startswith("token=[redacted]\nthe ")


STARTS = ["--token ", "password ", "<token>", "<token ", "define('token',", "://a:", 'token="']


@pytest.mark.parametrize("start", STARTS)
def test_a_long_line_that_never_closes_is_read_to_its_end(start):
    """A search that went back over such a line would not finish."""
    for piece in (start, '\\"a', " ", "eyJ"):
        hidden = ClaudeSecrets({}).hidden_in(f"{start}{piece * 50_000}\nDB_PASSWORD=hunter")
        assert hidden.endswith("\nDB_PASSWORD=[redacted]")


PIECES = st.sampled_from(
    [
        "token",
        "PASSWORD",
        "=",
        ":",
        " ",
        '"',
        "'",
        "\\",
        "\n",
        "\t",
        "é",
        "a1",
        "</",
        ">",
        "@",
        *STARTS,
    ]
)
TEXT = st.lists(PIECES, max_size=14).map("".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.dictionaries(TEXT, TEXT | st.integers(), max_size=1), max_size=3))
def test_whatever_is_masked_is_still_json_of_the_same_shape(value):
    masked = json.loads(ClaudeSecrets({}).redacted(value))
    assert list(map(len, masked)) == list(map(len, value))


@pytest.mark.parametrize("text", ["REDIS_URL=redis://:hunter2@cache/0", "DB_PASSWORD\t= hunter2"])
def test_a_password_is_masked_without_a_user_and_after_a_tab(text):
    assert "hunter2" not in ClaudeSecrets({}).hidden_in(text)


def _streamed(text, **more):
    return {"type": "stream_event", "event": {"delta": {"text": text}}, **more}


def _assert_alike_together_and_alone(batches, **more):
    together, alone = (ClaudeSecrets({"MY_TOKEN": "correct horse"}) for _ in range(2))
    for texts in batches:
        raws = [_streamed(text, **more) for text in texts]
        shown = together.if_plain(raws, "".join(texts)) or list(map(together.redacted, raws))
        assert shown == list(map(alone.redacted, raws))


@pytest.mark.parametrize("line", [*WITH_SECRETS, "It is correct horse.", "AKIA" + "A" * 16])
def test_pieces_that_arrive_together_are_masked_as_each_would_be_wherever_they_part(line):
    for cut in range(len(line)):
        _assert_alike_together_and_alone([[line[:cut], line[cut:]]])
        _assert_alike_together_and_alone([["Hi\n", line[:cut]], [line[cut:]]])


@pytest.mark.parametrize("name", ["apiKey", "Cookie", "auth_url", "credentials", "DB_PASSWORD_A"])
def test_a_secret_field_beside_a_piece_is_masked(name):
    _assert_alike_together_and_alone([["Hello"]], **{name: "hunter"})
    _assert_alike_together_and_alone([["Hello"]], account={"email": "me"}, commands=[])


def test_ordinary_pieces_need_only_one_search():
    raws = [_streamed("Hello, "), _streamed("world")]
    assert list(map(json.loads, ClaudeSecrets({}).if_plain(raws, "Hello, world"))) == raws
