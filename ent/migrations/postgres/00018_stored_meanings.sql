-- +goose Up

ALTER TABLE sales ADD COLUMN early_access boolean NOT NULL DEFAULT false;
UPDATE sales SET early_access = true WHERE pass_until < ends_at;

ALTER TABLE sales ADD COLUMN persons_erased boolean NOT NULL DEFAULT false;
UPDATE sales SET persons_erased = true WHERE active AND pass_until IS NOT NULL
    AND id IN (SELECT orders.sale_id FROM orders JOIN users ON users.id = orders.buyer_id WHERE users.erased);

ALTER TABLE orders ADD COLUMN readdressed boolean NOT NULL DEFAULT false;
UPDATE orders SET readdressed = true WHERE id IN (
    SELECT order_id FROM order_events WHERE kind = 'ADDRESS_CHANGED' GROUP BY order_id
    HAVING MAX(CASE WHEN status = 'PAID' THEN position END) > MIN(position));

CREATE TABLE keyed_calls (
    id uuid NOT NULL,
    owner_id uuid NOT NULL,
    name varchar NOT NULL,
    idempotency_key varchar NOT NULL,
    input_hash bytea NOT NULL,
    result bytea,
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX keyedcall_owner_id_name_idempotency_key ON keyed_calls (owner_id, name, idempotency_key);
