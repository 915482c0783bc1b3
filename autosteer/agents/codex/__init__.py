"""Codex: the protocol of `codex app-server`."""
