-- Pieces of snapshots' long lists, as compressed JSON. One turn's mostly serve the next as well.
CREATE TABLE snapshot_parts (
    digest TEXT PRIMARY KEY,
    part BLOB NOT NULL
);
