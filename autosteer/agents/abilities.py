"""What a chat can do only with some agents. Each adapter declares which of these it has."""

from typing import Literal

Ability = Literal[
    "steering",
    "reasoning",
    "live_output",
    "todos",
    "questions",
    "plans",
    "images",
    "documents",
    "models",
    "efforts",
    "context",
    "forks",
    "terminal",
    "usage",
    "limits",
    "mcp",
    "directories",
    "max_turns",
    "custom_commands",
    "pick_up",
]

MEANINGS: dict[Ability, str] = {
    "steering": "Takes a message in the middle of a turn",
    "reasoning": "Shows its reasoning",
    "live_output": "Shows a command's output while it runs",
    "todos": "Keeps a to-do list",
    "questions": "Asks questions with choices",
    "plans": "Offers a plan to approve",
    "images": "Takes images",
    "documents": "Takes PDFs",
    "models": "Lists its models",
    "efforts": "Has a choice of effort",
    "context": "Reports how full its context is",
    "forks": "Forks and rewinds its own copy of a conversation",
    "terminal": "Goes on in its terminal, and comes back",
    "usage": "Is counted on the Usage page",
    "limits": "Reports a plan's limits",
    "mcp": "Has its MCP servers managed in the chat",
    "directories": "Can be given more folders",
    "max_turns": "Can be given a limit of turns",
    "custom_commands": "Has new commands written from the composer",
    "pick_up": "Has conversations picked up that began outside AutoSteer",
}
