-- +goose Up
CREATE TABLE accounts (
    id             TEXT COLLATE "C" PRIMARY KEY,
    name           TEXT NOT NULL,
    name_key       TEXT COLLATE "C" NOT NULL UNIQUE,
    password_hash  TEXT NOT NULL,
    admin          BOOLEAN NOT NULL,
    disabled       BOOLEAN NOT NULL,
    created_us     BIGINT NOT NULL,
    signed_in_us   BIGINT NOT NULL DEFAULT 0,
    signed_in_from TEXT NOT NULL DEFAULT ''
);

CREATE TABLE grants (
    id         TEXT COLLATE "C" PRIMARY KEY,
    account_id TEXT COLLATE "C" NOT NULL REFERENCES accounts (id),
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    hash       TEXT COLLATE "C" NOT NULL UNIQUE,
    address    TEXT NOT NULL,
    user_agent TEXT NOT NULL,
    created_us BIGINT NOT NULL,
    used_us    BIGINT NOT NULL,
    expires_us BIGINT NOT NULL
);

CREATE INDEX grants_by_account ON grants (account_id);

CREATE TABLE server_settings (
    only_one INTEGER PRIMARY KEY CHECK (only_one = 1),
    body     TEXT NOT NULL
);
