-- +goose Up
-- No index holds a column that an event changes, so appending rewrites none.
ALTER TABLE runs
    ADD COLUMN owner      TEXT COLLATE "C" NOT NULL,
    ADD COLUMN started_us BIGINT NOT NULL,
    ADD COLUMN scenario   TEXT COLLATE "C" NOT NULL,
    ADD COLUMN suite      TEXT COLLATE "C" NOT NULL,
    ADD COLUMN agent      TEXT COLLATE "C" NOT NULL,
    ADD COLUMN label      TEXT COLLATE "C" NOT NULL,
    ADD COLUMN search     TEXT COLLATE "C" NOT NULL,
    ADD COLUMN status     TEXT COLLATE "C" NOT NULL,
    ADD COLUMN passed     BOOLEAN NOT NULL,
    ADD COLUMN score      BIGINT,
    ADD COLUMN active_ms  BIGINT NOT NULL,
    ADD COLUMN tool_calls BIGINT NOT NULL,
    ADD COLUMN tokens     BIGINT;

CREATE INDEX runs_by_start ON runs (started_us, number);
