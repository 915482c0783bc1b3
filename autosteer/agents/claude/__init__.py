"""Claude Code: its command line, protocol and transcripts."""
