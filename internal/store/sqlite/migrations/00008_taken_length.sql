-- +goose Up
-- How many events the run had when its worker took it.
ALTER TABLE queue ADD COLUMN taken_length INTEGER NOT NULL DEFAULT 0;
