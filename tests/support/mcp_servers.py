"""Two small MCP servers: one on stdio (run this file), and one on loopback behind OAuth."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

ACCESS_TOKEN = "mcp-access-0123456789"
TOOL = {"name": "greet", "description": "Greets", "inputSchema": {"type": "object"}}


def answer(request):
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "greeter", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "Hello from MCP"}]},
    }
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] in results:
        return reply | {"result": results[request["method"]]}
    return reply | {"error": {"code": -32601, "message": "No such method"}}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body=None, **headers):
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content_Type": "application/json",
            "Content_Length": len(data),
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        url, address = self.server.url, urlsplit(self.path)
        if "oauth-protected-resource" in address.path:
            self.reply(200, {"resource": f"{url}/mcp", "authorization_servers": [url]})
        elif "oauth-authorization-server" in address.path:
            endpoints = {
                f"{name}_endpoint": f"{url}/{name}"
                for name in ("authorization", "token", "registration")
            }
            methods = {
                "response_types_supported": ["code"],
                "code_challenge_methods_supported": ["S256"],
            }
            self.reply(200, {"issuer": url, **endpoints, **methods})
        elif address.path == "/authorization":
            query = parse_qs(address.query)
            granted = urlencode({"code": "granted", "state": query["state"][0]})
            self.reply(302, Location=f"{query['redirect_uri'][0]}?{granted}")
        else:
            self.reply(405)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/registration":
            self.reply(201, json.loads(body) | {"client_id": "client"})
        elif self.path == "/token":
            self.reply(
                200, {"access_token": ACCESS_TOKEN, "token_type": "Bearer", "expires_in": 3600}
            )
        elif self.headers.get("Authorization") != f"Bearer {ACCESS_TOKEN}":
            metadata = f"{self.server.url}/.well-known/oauth-protected-resource"
            self.reply(401, WWW_Authenticate=f'Bearer resource_metadata="{metadata}"')
        elif "id" in (request := json.loads(body)):
            self.reply(200, answer(request))
        else:
            self.reply(202)


class ProtectedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


def confirm(message):
    """Ask the user through the client, and wait for the answer."""
    params = {"message": message, "requestedSchema": {"type": "object", "properties": {}}}
    asked = {"jsonrpc": "2.0", "id": "confirm", "method": "elicitation/create", "params": params}
    print(json.dumps(asked), flush=True)
    next(sys.stdin)


if __name__ == "__main__":
    for line in sys.stdin:
        if "id" in (request := json.loads(line)):
            if message := (request.get("params") or {}).get("arguments", {}).get("confirm"):
                confirm(message)
            print(json.dumps(answer(request)), flush=True)
