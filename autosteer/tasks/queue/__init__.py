"""The queue: tasks that start by themselves, and are kept going while nobody watches."""
