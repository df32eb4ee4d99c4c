-- +goose Up
CREATE TABLE letters (
    id      TEXT PRIMARY KEY,
    run_id  TEXT NOT NULL REFERENCES runs (id),
    taken   INTEGER NOT NULL DEFAULT FALSE,
    request BLOB NOT NULL,
    answer  BLOB
) STRICT;

CREATE INDEX letters_by_run ON letters (run_id);
