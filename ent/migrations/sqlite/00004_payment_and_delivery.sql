-- +goose Up

ALTER TABLE orders ADD COLUMN recipient text;
ALTER TABLE orders ADD COLUMN recipient_phone text;
ALTER TABLE orders ADD COLUMN address text;
ALTER TABLE orders ADD COLUMN carrier text;
ALTER TABLE orders ADD COLUMN tracking_number text;
ALTER TABLE orders ADD COLUMN shipped_at datetime;

CREATE TABLE payments (
  id uuid NOT NULL,
  order_id uuid NOT NULL,
  attempt integer NOT NULL,
  provider text NOT NULL,
  reference text,
  url text,
  return_url text,
  status text NOT NULL,
  amount integer NOT NULL,
  currency text NOT NULL,
  accepted bool NOT NULL DEFAULT false,
  refund text NOT NULL DEFAULT 'NONE',
  created_at datetime NOT NULL,
  paid_at datetime,
  due_at datetime,
  PRIMARY KEY (id),
  CONSTRAINT payments_orders_order FOREIGN KEY (order_id) REFERENCES orders (id)
);
CREATE UNIQUE INDEX payment_order_id_attempt ON payments (order_id, attempt);
CREATE INDEX payment_due_at ON payments (due_at);

CREATE TABLE order_events (
  id uuid NOT NULL,
  order_id uuid NOT NULL,
  merchant_id uuid NOT NULL,
  position integer NOT NULL,
  kind text NOT NULL,
  status text NOT NULL,
  at datetime NOT NULL,
  actor_id uuid,
  note text,
  PRIMARY KEY (id)
);
CREATE INDEX orderevent_order_id ON order_events (order_id);
CREATE UNIQUE INDEX orderevent_merchant_id_position ON order_events (merchant_id, position);

CREATE TABLE feeds (
  id uuid NOT NULL,
  position integer NOT NULL,
  PRIMARY KEY (id)
);

-- An order that exists already starts its history as it stands.
INSERT INTO order_events (id, order_id, merchant_id, position, kind, status, at, note)
SELECT o.id, o.id, s.merchant_id, ROW_NUMBER() OVER (PARTITION BY s.merchant_id ORDER BY o.created_at, o.id),
  CASE o.status WHEN 'UNPAID' THEN 'CREATED' ELSE o.status END, o.status, o.created_at, 'from before history was kept'
FROM orders o JOIN sales s ON s.id = o.sale_id;
INSERT INTO feeds (id, position) SELECT merchant_id, COUNT(*) FROM order_events GROUP BY merchant_id;
