-- +goose Up

ALTER TABLE sales ADD COLUMN closes_at_draw boolean NOT NULL DEFAULT false;
ALTER TABLE sales ADD COLUMN list_closed_at timestamptz;
ALTER TABLE sales ADD COLUMN tickets_hash bytea;
ALTER TABLE sales ADD COLUMN beacon text;
ALTER TABLE sales ADD COLUMN randomness bytea;
ALTER TABLE sales ADD COLUMN disqualified_after_draw bigint NOT NULL DEFAULT 0;

ALTER TABLE places ADD COLUMN order_id uuid;

CREATE TABLE ticket_pages (
    id uuid NOT NULL,
    sale_id uuid NOT NULL,
    number bigint NOT NULL,
    tickets bytea NOT NULL,
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX ticketpage_sale_id_number ON ticket_pages (sale_id, number);

-- Only release 2 uses this table, and only for a line that is running.
DELETE FROM choices WHERE sale_id NOT IN (SELECT id FROM sales WHERE active);
