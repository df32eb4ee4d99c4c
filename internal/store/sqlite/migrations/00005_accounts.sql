-- +goose Up
CREATE TABLE accounts (
    id             TEXT PRIMARY KEY,
    name           TEXT NOT NULL,
    name_key       TEXT NOT NULL UNIQUE,
    password_hash  TEXT NOT NULL,
    admin          INTEGER NOT NULL,
    disabled       INTEGER NOT NULL,
    created_us     INTEGER NOT NULL,
    signed_in_us   INTEGER NOT NULL DEFAULT 0,
    signed_in_from TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE grants (
    id         TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    address    TEXT NOT NULL,
    user_agent TEXT NOT NULL,
    created_us INTEGER NOT NULL,
    used_us    INTEGER NOT NULL,
    expires_us INTEGER NOT NULL
) STRICT;

CREATE INDEX grants_by_account ON grants (account_id);

CREATE TABLE server_settings (
    only_one INTEGER PRIMARY KEY CHECK (only_one = 1),
    body     TEXT NOT NULL
) STRICT;
