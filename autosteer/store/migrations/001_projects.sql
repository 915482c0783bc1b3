-- A removed project is only hidden, so that adding it again brings back its conversations.
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    path TEXT NOT NULL UNIQUE,
    git_dir TEXT NOT NULL,
    bare INTEGER NOT NULL,
    -- The name of its folder under workspaces/.
    folder TEXT NOT NULL UNIQUE COLLATE NOCASE,
    hidden INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE trusted (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    PRIMARY KEY (project_id, digest)
) WITHOUT ROWID;

-- A worktree that git no longer lists stays as `gone`, since sessions still name it.
CREATE TABLE worktrees (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    state TEXT NOT NULL,
    path TEXT NOT NULL,
    branch TEXT,
    parent TEXT,
    -- Tells a worktree that was moved from a new one.
    birthmark TEXT,
    -- The commit that we created its branch at; null if the branch was there before.
    branched_at TEXT
);
CREATE INDEX worktrees_of_project ON worktrees (project_id);
