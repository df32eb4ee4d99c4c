-- +goose Up
-- How many events the run had when its worker took it.
ALTER TABLE queue ADD COLUMN taken_length bigint NOT NULL DEFAULT 0;
