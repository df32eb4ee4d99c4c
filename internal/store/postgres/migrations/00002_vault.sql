-- +goose Up
CREATE TABLE vault_key (
    id       TEXT COLLATE "C" PRIMARY KEY,
    salt     BYTEA NOT NULL,
    only_one INTEGER NOT NULL DEFAULT 1 UNIQUE CHECK (only_one = 1)
);

CREATE TABLE credentials (
    id         TEXT COLLATE "C" PRIMARY KEY,
    owner      TEXT COLLATE "C" NOT NULL,
    name       TEXT COLLATE "C" NOT NULL,
    kind       TEXT NOT NULL,
    key_id     TEXT COLLATE "C" REFERENCES vault_key (id),
    revision   BIGINT NOT NULL,
    lease_us   BIGINT NOT NULL DEFAULT 0,
    created_us BIGINT NOT NULL,
    updated_us BIGINT NOT NULL,
    base_url   TEXT NOT NULL,
    sealed     BYTEA,
    UNIQUE (owner, name),
    UNIQUE (owner, id)
);

CREATE TABLE profiles (
    id            TEXT COLLATE "C" PRIMARY KEY,
    owner         TEXT COLLATE "C" NOT NULL,
    name          TEXT COLLATE "C" NOT NULL,
    protocol      TEXT NOT NULL,
    model         TEXT NOT NULL,
    credential_id TEXT COLLATE "C",
    archived      BOOLEAN NOT NULL DEFAULT FALSE,
    created_us    BIGINT NOT NULL,
    updated_us    BIGINT NOT NULL,
    key_variable  TEXT NOT NULL,
    inference     TEXT NOT NULL,
    FOREIGN KEY (owner, credential_id) REFERENCES credentials (owner, id)
);

CREATE UNIQUE INDEX profiles_by_name ON profiles (owner, name) WHERE NOT archived;
