"""What we know of each agent program. No store and no threads."""
