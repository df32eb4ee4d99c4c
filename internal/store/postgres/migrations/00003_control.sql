-- +goose Up
CREATE TABLE orders (
    run_id TEXT COLLATE "C" NOT NULL REFERENCES runs (id),
    kind   TEXT COLLATE "C" NOT NULL,
    body   TEXT NOT NULL,
    PRIMARY KEY (run_id, kind)
);

CREATE TABLE holds (
    account  TEXT COLLATE "C" PRIMARY KEY,
    until_us BIGINT NOT NULL
);

-- A run can be claimed before its first event, so run_id refers to nothing.
CREATE TABLE claims (
    run_id  TEXT COLLATE "C" PRIMARY KEY,
    epoch   TEXT NOT NULL,
    holder  TEXT NOT NULL,
    renewed TIMESTAMPTZ NOT NULL,
    lease   INTERVAL NOT NULL
);
