"""What follows from events: notifications, status hooks, auto-approval, hibernation."""
