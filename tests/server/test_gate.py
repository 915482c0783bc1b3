"""Every route of a server that the test started, without what the gate asks for."""

import http.client
import json
import re
from unittest.mock import Mock

import psutil
import pytest

from autosteer.server.app import create_app
from autosteer.server.commands import all_commands
from autosteer.system.errors import Problem

WITHOUT_TOKEN = {"/", "/assets/<path:name>", "/link"}
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def request(app, method, path, headers, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", app.client.address.port)
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read() if response.status != 101 else b""
    finally:
        connection.close()


def routes(session_id):
    for rule in create_app(Mock(), 0).url_map.iter_rules():
        for name in all_commands() if "<name>" in rule.rule else [session_id]:
            yield rule, "POST" if "POST" in rule.methods else "GET", re.sub("<.*>", name, rule.rule)


def test_every_route_refuses_a_bad_token_origin_or_host(app):
    shell = app.chat(shell=True)
    token, port = app.client.address.token, app.client.address.port
    sockets = 0
    for rule, method, path in routes(shell):

        def status(token, rule=rule, method=method, path=path, **headers):
            if rule.websocket:
                offered = ["autosteer", *([f"token.{token}"] if token else [])]
                headers |= UPGRADE | {"Sec-WebSocket-Protocol": ", ".join(offered)}
            elif token:
                headers["Authorization"] = f"Bearer {token}"
            return request(app, method, path, headers)[0]

        for origin in ("http://example.invalid", "null", f"http://127.0.0.1:{port + 1}"):
            assert status(token, Origin=origin) == 403, path
        assert status(token, Host=f"example.invalid:{port}") == 403, path
        if rule.rule not in WITHOUT_TOKEN:
            assert (status(None), status(token[:-1]), status("é")) == (401, 401, 401), path
        if rule.websocket:
            assert status(token) == 101, path
            sockets += 1
    assert sockets >= 6
    assert [session["id"] for session in app.call("session.list")] == [shell]


def test_a_link_works_once_and_the_token_stays_private(app):
    body = json.dumps({"code": app.json("link")["url"].partition("#link=")[2]})
    status, reply = request(app, "POST", "/link", {}, body)
    token = json.loads(reply)["token"]

    assert status == 200
    assert request(app, "POST", "/api/session.list", {"Authorization": f"Bearer {token}"})[0] == 200
    assert request(app, "POST", "/link", {}, body)[0] == 401

    app.wait(app.chat("hello"))
    address = app.client.address
    seen = app.log() + "".join(f"{p.cmdline()}{p.environ()}" for p in app.processes())
    assert address.token not in seen
    assert token not in seen
    assert (app.home.run / "server.json").stat().st_mode & 0o077 == 0
    listening = [c for c in psutil.Process(address.pid).net_connections() if c.status == "LISTEN"]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]


def test_a_client_keeps_its_token_from_a_server_that_has_died(app):
    client = app.client
    app.kill()
    with pytest.raises(Problem, match="has stopped"):
        client._token()


MALFORMED = [b"{", b"[]", b"[" * 100_000, b'{"id": 1}', b'{"environment": 1}']


def test_a_malformed_request_is_refused(app):
    headers = {"Authorization": f"Bearer {app.client.address.token}"}
    for body in MALFORMED:
        status, reply = request(app, "POST", "/api/session.show", headers, body)
        assert (status, json.loads(reply)["error"]["code"]) == (400, "bad_input")
