"""One question to Haiku, with an answer in a given shape and nothing else it could do."""

import json
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any

from autosteer.system.cancelling import OnCancel
from autosteer.system.errors import Problem
from autosteer.system.json_text import parse_json

SYSTEM_PROMPT = "Answer only through the structured output."


def ask(
    prompt: str,
    schema: Mapping[str, Any],
    program: str,
    env: Mapping[str, str],
    timeout: float,
    on_cancel: OnCancel | None = None,
) -> dict[str, Any]:
    """Runs in an empty folder with no tools."""
    argv = [program, "-p", "--model", "haiku", "--output-format", "json"]
    argv += ["--json-schema", json.dumps(schema), "--system-prompt", SYSTEM_PROMPT]
    argv += ["--tools", "", "--safe-mode", "--no-session-persistence"]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory(prefix="autosteer-") as folder,
        subprocess.Popen(
            argv, cwd=folder, env={**env, "PWD": folder}, stdin=pipe, stdout=pipe, stderr=pipe
        ) as process,
    ):
        if on_cancel:
            on_cancel(process.kill)
        try:
            output, errors = process.communicate(prompt.encode(errors="replace"), timeout)
        except subprocess.TimeoutExpired:
            process.kill()
            raise Problem(f"Claude did not answer in {timeout:g} seconds.") from None
    try:
        reply = parse_json(output)
    except ValueError:
        reply = None
    if isinstance(reply, list) and reply:  # With `verbose` set, every message is listed.
        reply = reply[-1]
    if not isinstance(reply, dict):
        raise Problem(f"Claude failed: {(errors or output).decode(errors='replace')[-300:]}")
    answer = reply.get("structured_output")
    if process.returncode or reply.get("is_error") or not isinstance(answer, dict):
        raise Problem(f"Claude gave no usable answer: {str(reply.get('result'))[:300]}")
    return answer
