-- +goose Up

CREATE TABLE milestones (
    id uuid NOT NULL,
    sale_id uuid NOT NULL,
    merchant_id uuid NOT NULL,
    number integer NOT NULL,
    position integer NOT NULL,
    kind text NOT NULL,
    at datetime NOT NULL,
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX milestone_merchant_id_number ON milestones (merchant_id, number);

ALTER TABLE feeds ADD COLUMN milestone integer NOT NULL DEFAULT 0;

ALTER TABLE webhooks ADD COLUMN sale_events bool NOT NULL DEFAULT false;
ALTER TABLE webhooks ADD COLUMN milestone integer NOT NULL DEFAULT 0;
