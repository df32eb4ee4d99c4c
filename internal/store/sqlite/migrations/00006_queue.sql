-- +goose Up
-- A run's place is reserved before the run is stored, so run_id refers to nothing.
CREATE TABLE queue (
    number   INTEGER PRIMARY KEY,
    run_id   TEXT NOT NULL UNIQUE,
    owner    TEXT NOT NULL,
    need     TEXT NOT NULL,
    since_us INTEGER NOT NULL,
    due_us   INTEGER NOT NULL DEFAULT 0,
    ticket   INTEGER NOT NULL DEFAULT 0,
    pool     TEXT NOT NULL DEFAULT '',
    worker   TEXT NOT NULL DEFAULT '',
    losses   INTEGER NOT NULL DEFAULT 0,
    strikes  INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX queue_by_ticket ON queue (ticket) WHERE ticket > 0;
CREATE INDEX queue_by_lane ON queue (owner, need, strikes, number);

-- It has no row until something is set.
CREATE TABLE queue_gate (
    only_one INTEGER PRIMARY KEY CHECK (only_one = 1),
    slots    INTEGER NOT NULL,
    draining INTEGER NOT NULL,
    ticket   INTEGER NOT NULL
) STRICT;

CREATE TABLE queue_owners (
    owner  TEXT PRIMARY KEY,
    served INTEGER NOT NULL
) STRICT;

CREATE TABLE queue_batches (
    batch_id   TEXT PRIMARY KEY,
    max_tokens INTEGER NOT NULL DEFAULT 0,
    stopped    TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE workers (
    id      TEXT PRIMARY KEY,
    seen_us INTEGER NOT NULL,
    report  TEXT NOT NULL
) STRICT;
