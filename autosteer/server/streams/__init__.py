"""Streams: tables that a client holds a live copy of."""
