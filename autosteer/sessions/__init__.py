"""Chats and terminals behind one interface and one state machine."""
