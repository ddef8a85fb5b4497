-- +goose Up

CREATE TABLE milestones (
    id uuid NOT NULL,
    sale_id uuid NOT NULL,
    merchant_id uuid NOT NULL,
    number bigint NOT NULL,
    position bigint NOT NULL,
    kind varchar NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX milestone_merchant_id_number ON milestones (merchant_id, number);

ALTER TABLE feeds ADD COLUMN milestone bigint NOT NULL DEFAULT 0;

ALTER TABLE webhooks ADD COLUMN sale_events boolean NOT NULL DEFAULT false;
ALTER TABLE webhooks ADD COLUMN milestone bigint NOT NULL DEFAULT 0;
