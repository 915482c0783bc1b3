-- A file as it was when it was marked viewed, or when a review was sent. The last row of a path
-- counts. `original` is the file in the commit `base`, and `seen` the worktree's; each is a mode and
-- a blob, or null where there was no file. A row with an empty path records the sending itself.
CREATE TABLE reviewed_files (
    worktree_id TEXT NOT NULL REFERENCES worktrees (id) ON DELETE CASCADE,
    path BLOB NOT NULL,
    was_sent INTEGER NOT NULL,
    base TEXT NOT NULL,
    original TEXT,
    seen TEXT
);
CREATE INDEX reviewed_files_of_worktree ON reviewed_files (worktree_id, path);
