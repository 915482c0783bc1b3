ALTER TABLE worktrees ADD COLUMN landed TEXT;
ALTER TABLE worktrees ADD COLUMN landed_as TEXT;
ALTER TABLE worktrees ADD COLUMN first_branch TEXT;

-- `notes` is a Notes as JSON.
CREATE TABLE worktree_notes (
    worktree_id TEXT PRIMARY KEY REFERENCES worktrees (id) ON DELETE CASCADE,
    notes TEXT NOT NULL
);

-- The first port of each worktree's block.
CREATE TABLE ports (
    port INTEGER PRIMARY KEY,
    worktree_id TEXT NOT NULL UNIQUE REFERENCES worktrees (id) ON DELETE CASCADE
);

-- A turn, discard or restore. `step` is a Step; `before` and `after` are Snapshots, all as JSON.
CREATE TABLE steps (
    id TEXT PRIMARY KEY,
    worktree_id TEXT NOT NULL REFERENCES worktrees (id) ON DELETE CASCADE,
    created_at REAL NOT NULL,
    step TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT
);
CREATE INDEX steps_of_worktree ON steps (worktree_id);

-- `item` is a TrashItem and `parking` a Parking, as JSON.
CREATE TABLE trash (
    worktree_id TEXT PRIMARY KEY REFERENCES worktrees (id) ON DELETE CASCADE,
    item TEXT NOT NULL,
    parking TEXT NOT NULL
);
