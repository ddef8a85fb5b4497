-- +goose Up

ALTER TABLE orders ADD COLUMN sku varchar;
ALTER TABLE sales ADD COLUMN former_sku varchar;
