-- Where a worktree's sessions start, as a path from its top.
ALTER TABLE worktrees ADD COLUMN folder TEXT NOT NULL DEFAULT '';

-- The uncommitted work that it was given from its base's checkout, as a Brought in JSON.
ALTER TABLE worktrees ADD COLUMN brought TEXT;
