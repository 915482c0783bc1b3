-- The id of the agent that a response was for. Only Claude Code's were counted before.
ALTER TABLE usage ADD COLUMN agent TEXT NOT NULL DEFAULT 'claude';
