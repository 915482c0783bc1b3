import json

import pytest

from autosteer.agents.acp.errors import hint_for
from autosteer.agents.claude.notices import api_error
from autosteer.agents.codex.notices import failure
from autosteer.agents.jsonrpc import RpcError


@pytest.mark.parametrize(("status", "may_pass"), [(400, False), (413, False), (500, True)])
def test_only_a_failure_that_may_pass_is_waited_for(status, may_pass):
    words = "Failed after 400 ms"
    body = json.dumps({"error": {"code": status, "message": words}})
    hints = [
        api_error("id", "unknown", f"API Error: {status} {words}").hint,
        failure({"message": body, "codexErrorInfo": "other"}).hint,
        hint_for(RpcError(status, words), "Sign in."),
        hint_for(RpcError(-32603, body), "Sign in."),
    ]
    assert ["in a moment" in hint for hint in hints] == [may_pass] * len(hints)
