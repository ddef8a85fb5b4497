-- +goose Up

ALTER TABLE orders ADD COLUMN recipient varchar;
ALTER TABLE orders ADD COLUMN recipient_phone varchar;
ALTER TABLE orders ADD COLUMN address text;
ALTER TABLE orders ADD COLUMN carrier varchar;
ALTER TABLE orders ADD COLUMN tracking_number varchar;
ALTER TABLE orders ADD COLUMN shipped_at timestamptz;

CREATE TABLE payments (
  id uuid NOT NULL,
  order_id uuid NOT NULL,
  attempt bigint NOT NULL,
  provider varchar NOT NULL,
  reference varchar,
  url text,
  return_url text,
  status varchar NOT NULL,
  amount bigint NOT NULL,
  currency varchar NOT NULL,
  accepted boolean NOT NULL DEFAULT false,
  refund varchar NOT NULL DEFAULT 'NONE',
  created_at timestamptz NOT NULL,
  paid_at timestamptz,
  due_at timestamptz,
  PRIMARY KEY (id),
  CONSTRAINT payments_orders_order FOREIGN KEY (order_id) REFERENCES orders (id)
);
CREATE UNIQUE INDEX payment_order_id_attempt ON payments (order_id, attempt);
CREATE INDEX payment_due_at ON payments (due_at);

CREATE TABLE order_events (
  id uuid NOT NULL,
  order_id uuid NOT NULL,
  merchant_id uuid NOT NULL,
  position bigint NOT NULL,
  kind varchar NOT NULL,
  status varchar NOT NULL,
  at timestamptz NOT NULL,
  actor_id uuid,
  note varchar,
  PRIMARY KEY (id)
);
CREATE INDEX orderevent_order_id ON order_events (order_id);
CREATE UNIQUE INDEX orderevent_merchant_id_position ON order_events (merchant_id, position);

CREATE TABLE feeds (
  id uuid NOT NULL,
  position bigint NOT NULL,
  PRIMARY KEY (id)
);

-- An order that exists already starts its history as it stands.
INSERT INTO order_events (id, order_id, merchant_id, position, kind, status, at, note)
SELECT o.id, o.id, s.merchant_id, ROW_NUMBER() OVER (PARTITION BY s.merchant_id ORDER BY o.created_at, o.id),
  CASE o.status WHEN 'UNPAID' THEN 'CREATED' ELSE o.status END, o.status, o.created_at, 'from before history was kept'
FROM orders o JOIN sales s ON s.id = o.sale_id;
INSERT INTO feeds (id, position) SELECT merchant_id, COUNT(*) FROM order_events GROUP BY merchant_id;
