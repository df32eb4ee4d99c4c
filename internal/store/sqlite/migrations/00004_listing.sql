-- +goose Up
ALTER TABLE runs ADD COLUMN owner      TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN started_us INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN scenario   TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN suite      TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN agent      TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN label      TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN search     TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN status     TEXT NOT NULL DEFAULT 'failed';
ALTER TABLE runs ADD COLUMN passed     INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN score      INTEGER;
ALTER TABLE runs ADD COLUMN active_ms  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN tool_calls INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN tokens     INTEGER;

-- A damaged summary must not keep the other runs from being opened.
UPDATE OR IGNORE runs SET
    started_us = coalesce((SELECT time_us FROM events WHERE run_id = runs.id AND seq = 1), 0),
    scenario   = summary ->> 'scenario',
    suite      = coalesce(summary ->> 'suite', ''),
    agent      = summary ->> 'agent',
    label      = summary ->> 'label',
    search     = lower(concat_ws(char(10), id, summary ->> 'label', summary ->> 'agent', summary ->> 'scenario')),
    status     = coalesce(summary ->> 'outcome', CASE WHEN summary ->> 'paused' THEN 'paused' WHEN length = 1 THEN 'queued' ELSE 'running' END),
    passed     = summary ->> 'passed',
    score      = summary ->> 'score',
    active_ms  = round((summary ->> '$.usage.active_seconds') * 1000),
    tool_calls = summary ->> '$.usage.tool_calls',
    tokens     = (summary ->> '$.usage.input_tokens') + (summary ->> '$.usage.output_tokens')
WHERE json_valid(summary);

-- Lists scan this narrow copy, and never the summaries.
CREATE INDEX runs_listed ON runs (
    started_us, number, deleted, owner, status, passed, score, active_ms, tool_calls, tokens, batch_id, scenario, suite, agent, label, search
);
