-- One row for each API response, by its id. No row is deleted with its session or worktree.
CREATE TABLE usage (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    worktree_id TEXT NOT NULL,
    branch TEXT,
    model TEXT NOT NULL,
    at REAL NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cost REAL -- null when the price is not known
);
CREATE INDEX usage_of_sessions ON usage (session_id, at);
CREATE INDEX usage_in_time ON usage (at);

-- Claude Code's own totals for a stretch of a run. `used` is JSON, by model.
CREATE TABLE usage_spans (
    session_id TEXT NOT NULL,
    since REAL NOT NULL,
    until REAL NOT NULL,
    used TEXT NOT NULL,
    PRIMARY KEY (session_id, since)
);

-- How much of each transcript has been counted.
CREATE TABLE usage_files (
    path TEXT PRIMARY KEY,
    offset INTEGER NOT NULL
);

CREATE TABLE attachments (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    added_at REAL NOT NULL,
    sent INTEGER NOT NULL DEFAULT 0,
    content BLOB NOT NULL
);

-- Trigrams find any part of a word, in scripts without spaces too.
CREATE VIEW searchable AS
SELECT position, CASE kind
    WHEN 'tool' THEN substr(json_extract(data, '$.summary'), 1, 1000) || ' ' || substr(text, 1, 1000)
    ELSE text END AS words
FROM items WHERE NOT open AND kind IN ('prompt', 'text', 'tool');
CREATE VIRTUAL TABLE search USING fts5 (
    words, content = searchable, content_rowid = position, tokenize = trigram, columnsize = 0
);
CREATE TRIGGER search_insert AFTER INSERT ON items WHEN NOT new.open BEGIN
    INSERT INTO search (rowid, words) SELECT * FROM searchable WHERE position = new.position;
END;
CREATE TRIGGER search_before_update BEFORE UPDATE ON items WHEN NOT old.open BEGIN
    INSERT INTO search (search, rowid, words)
    SELECT 'delete', * FROM searchable WHERE position = old.position;
END;
CREATE TRIGGER search_after_update AFTER UPDATE ON items WHEN NOT new.open BEGIN
    INSERT INTO search (rowid, words) SELECT * FROM searchable WHERE position = new.position;
END;
CREATE TRIGGER search_delete BEFORE DELETE ON items WHEN NOT old.open BEGIN
    INSERT INTO search (search, rowid, words)
    SELECT 'delete', * FROM searchable WHERE position = old.position;
END;
