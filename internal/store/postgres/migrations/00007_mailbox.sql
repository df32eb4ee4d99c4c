-- +goose Up
CREATE TABLE letters (
    id      TEXT COLLATE "C" PRIMARY KEY,
    run_id  TEXT COLLATE "C" NOT NULL REFERENCES runs (id),
    taken   BOOLEAN NOT NULL DEFAULT FALSE,
    request BYTEA NOT NULL,
    answer  BYTEA
);

CREATE INDEX letters_by_run ON letters (run_id);
