-- +goose Up

ALTER TABLE sales ADD COLUMN captcha_kinds smallint NOT NULL DEFAULT 0;
