-- +goose Up

ALTER TABLE sales ADD COLUMN captcha_kinds integer NOT NULL DEFAULT 0;
