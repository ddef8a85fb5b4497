-- +goose Up

ALTER TABLE orders ADD COLUMN sku text;
ALTER TABLE sales ADD COLUMN former_sku text;
