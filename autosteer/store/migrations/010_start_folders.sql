-- Where a worktree's sessions start, as a path from its top.
ALTER TABLE worktrees ADD COLUMN folder TEXT NOT NULL DEFAULT '';

-- The uncommitted files that it was given from its base, each as an Original, in JSON.
ALTER TABLE worktrees ADD COLUMN brought TEXT;
