"""Every line between us and Claude Code, in files."""
