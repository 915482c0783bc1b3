"""The event bus, timers, mailboxes and jobs."""
