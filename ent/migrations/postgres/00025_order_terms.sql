-- +goose Up

-- Only package terms and the search for orders use these tables, in SQL, so ent does not know them.
CREATE TABLE order_terms (
    term bigint NOT NULL,
    created_ms bigint NOT NULL,
    order_id uuid NOT NULL,
    sale_id uuid NOT NULL,
    merchant_id uuid NOT NULL,
    PRIMARY KEY (term, created_ms, order_id) INCLUDE (merchant_id, sale_id)
);
CREATE INDEX order_term_order_id ON order_terms (order_id);

-- How far order_terms has followed each merchant's feed.
CREATE TABLE order_term_positions (
    merchant_id uuid NOT NULL,
    position bigint NOT NULL,
    PRIMARY KEY (merchant_id)
);
