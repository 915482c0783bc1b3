"""Chats with the agents that speak the Agent Client Protocol (ACP)."""
