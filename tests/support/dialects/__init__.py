"""For each real agent: how to point it at a scripted API, and the directives that use its tools."""

from tests.support.dialects import claude, codex, copilot, gemini, opencode, qwen

DIALECTS = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "opencode": opencode,
    "qwen": qwen,
    "copilot": copilot,
}
