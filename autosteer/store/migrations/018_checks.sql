-- The result of a check, by a digest of the tree, the commands and the copied files.
CREATE TABLE checks (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    at REAL NOT NULL,
    result TEXT NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (project_id, key)
);
