"""The user's `codex`, and the argument that makes it speak JSON-RPC."""

from autosteer.agents.program import Program

LOGIN_HINT = "Run `codex login` in a terminal, then try again."
UPDATE_HINT = "Update it, as with `npm install -g @openai/codex@latest`, then try again."

PROGRAM = Program(
    name="Codex",
    command="codex",
    install_hint="Install it with `npm install -g @openai/codex`.",
    login_hint=LOGIN_HINT,
    arguments=lambda setup: ["app-server"],
)
