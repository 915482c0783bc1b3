"""The protocols of the mock GitHub: GraphQL, the part of REST that has logs, and git over HTTP."""

import io
import os
import subprocess
import threading
import zipfile
from urllib.parse import urlsplit

import graphql
from flask import Flask, request
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.support.repos import GIT_ENV


class Refusal(Exception):
    """An error in a GraphQL answer."""


def answer(query, variables, root):
    """`root` is nested dictionaries, in which a field with arguments may be a function."""
    definitions = graphql.parse(query).definitions
    fragments = {d.name.value: d for d in definitions if d.kind == "fragment_definition"}
    [operation] = (d for d in definitions if d.kind == "operation_definition")

    def select(value, node):
        if value is None or not node.selection_set:
            return value
        if isinstance(value, list):
            return [select(each, node) for each in value]
        chosen = {}
        for part in node.selection_set.selections:
            if part.kind == "field":
                chosen[(part.alias or part.name).value] = select(read(value, part), part)
                continue
            fragment = fragments[part.name.value] if part.kind == "fragment_spread" else part
            if fragment.type_condition.name.value == value["__typename"]:
                chosen |= select(value, fragment)
        return chosen

    def read(value, field):
        if (name := field.name.value) not in value:
            raise Refusal(f"Field '{name}' doesn't exist on type '{value.get('__typename')}'")
        given = {
            each.name.value: graphql.value_from_ast_untyped(each.value, variables)
            for each in field.arguments or ()
        }
        given = {key: each for key, each in given.items() if each is not graphql.Undefined}
        return value[name](**given) if callable(value[name]) else value[name]

    try:
        return {"data": select(root, operation)}
    except Refusal as refusal:
        return {"errors": [{"message": str(refusal)}]}


class Proxying(WSGIRequestHandler):
    def make_environ(self):
        self.path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        return super().make_environ()

    def log(self, *_):
        pass


class Server:
    def __init__(self, repositories, root, log):
        app, one_at_a_time = Flask(__name__), threading.Lock()

        @app.post("/graphql")
        def query():
            with one_at_a_time:
                return answer(request.json["query"], request.json.get("variables") or {}, root())

        @app.get("/repos/<owner>/<name>/actions/<kind>/<int:id>")
        def finished(kind, id, **_):
            """A job, its run, or that run's workflow."""
            failed = {"status": "completed", "conclusion": "failure"}
            steps = [{"name": "Run", "number": 1, **failed}]
            return {
                "id": id,
                "run_id": 5,
                "workflow_id": 1,
                "name": "test",
                "steps": steps,
            } | failed

        @app.get("/repos/<owner>/<name>/actions/runs/<int:id>/logs")
        def logs(**_):
            with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
                archive.writestr("test/1_Run.txt", log())
            return content.getvalue()

        @app.route("/<owner>/<name>.git/<path:rest>", methods=["GET", "POST"])
        def git_backend(**_):
            passed = ("PATH_INFO", "QUERY_STRING", "REQUEST_METHOD", "CONTENT_TYPE")
            passed += ("HTTP_CONTENT_ENCODING", "HTTP_GIT_PROTOCOL")
            env = {name: request.environ[name] for name in passed if name in request.environ}
            env |= {"GIT_PROJECT_ROOT": str(repositories), "GIT_HTTP_EXPORT_ALL": "1"}
            env |= {"REMOTE_USER": "example", "PATH": os.environ["PATH"], **GIT_ENV}
            output = subprocess.run(
                ["git", "http-backend"], input=request.get_data(), env=env, capture_output=True
            ).stdout
            head, _, body = output.partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
            return body, headers.pop("Status", 200), headers

        self._server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=Proxying)
        self.url = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
