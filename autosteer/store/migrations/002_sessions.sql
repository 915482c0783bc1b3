-- `data` is a SessionRecord as JSON.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL,
    worktree_id TEXT NOT NULL,
    closed INTEGER NOT NULL,
    data TEXT NOT NULL
);

-- Processes that may still be alive. The marker is stored before the process starts.
CREATE TABLE runs (
    marker TEXT PRIMARY KEY,
    session_id TEXT NOT NULL,
    pid INTEGER,
    created REAL
);

-- `data` is the item as JSON, less its text, which grows while a reply streams.
CREATE TABLE items (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    open INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    data TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (session_id, id)
);
CREATE INDEX items_in_order ON items (session_id, position);
CREATE INDEX open_items ON items (session_id) WHERE open;

-- What the page remembers: selection, drafts, sizes.
CREATE TABLE ui_state (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
