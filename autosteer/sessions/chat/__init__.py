"""Claude Code driven over its JSON protocol."""
