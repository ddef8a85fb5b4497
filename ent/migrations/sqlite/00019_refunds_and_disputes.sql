-- +goose Up

ALTER TABLE orders ADD COLUMN pretend bool NOT NULL DEFAULT (false);
ALTER TABLE orders ADD COLUMN refunded integer NOT NULL DEFAULT (0);
CREATE INDEX order_pretend ON orders (status) WHERE pretend;

ALTER TABLE payments ADD COLUMN intent text;
ALTER TABLE payments ADD COLUMN mode text;
ALTER TABLE payments ADD COLUMN failed_references text;
DROP INDEX payment_due_at;
CREATE INDEX payment_due_at ON payments (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX payment_paid_at_id ON payments (paid_at, id) WHERE paid_at IS NOT NULL;
CREATE INDEX payment_intent ON payments (intent) WHERE intent IS NOT NULL;
CREATE INDEX payment_mode_provider_paid_at ON payments (mode, provider, paid_at) WHERE mode IS NOT NULL;

CREATE TABLE refunds (
    id uuid NOT NULL,
    payment_id uuid NOT NULL,
    amount integer NOT NULL,
    status text NOT NULL,
    cause text NOT NULL,
    created_at datetime NOT NULL,
    actor_id uuid,
    key_id uuid,
    reason text,
    note text,
    input_hash blob,
    reference text,
    problem text,
    failures integer NOT NULL DEFAULT (0),
    tries integer NOT NULL DEFAULT (0),
    retry_at datetime,
    PRIMARY KEY (id),
    CONSTRAINT refunds_payments_refunds FOREIGN KEY (payment_id) REFERENCES payments (id)
);
CREATE INDEX refund_payment_id ON refunds (payment_id);
CREATE INDEX refund_created_at_id ON refunds (created_at, id);
CREATE INDEX refund_status ON refunds (status);
CREATE INDEX refund_reference ON refunds (reference) WHERE reference IS NOT NULL;

CREATE TABLE disputes (
    id uuid NOT NULL,
    payment_id uuid NOT NULL,
    reference text NOT NULL,
    amount integer NOT NULL,
    status text NOT NULL,
    opened_at datetime NOT NULL,
    closed_at datetime,
    PRIMARY KEY (id),
    CONSTRAINT disputes_payments_disputes FOREIGN KEY (payment_id) REFERENCES payments (id)
);
CREATE INDEX dispute_payment_id ON disputes (payment_id);
CREATE INDEX dispute_opened_at_id ON disputes (opened_at, id);
CREATE INDEX dispute_closed_at_id ON disputes (closed_at, id);
