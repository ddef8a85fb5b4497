-- +goose Up

-- Only package terms and the search for orders use these tables, in SQL, so ent does not know them.
CREATE TABLE order_terms (
    term integer NOT NULL,
    created_ms integer NOT NULL,
    order_id uuid NOT NULL,
    sale_id uuid NOT NULL,
    merchant_id uuid NOT NULL,
    PRIMARY KEY (term, created_ms, order_id)
) WITHOUT ROWID;
CREATE INDEX order_term_order_id ON order_terms (order_id);

-- How far order_terms has followed each merchant's feed.
CREATE TABLE order_term_positions (
    merchant_id uuid NOT NULL,
    position integer NOT NULL,
    PRIMARY KEY (merchant_id)
);
