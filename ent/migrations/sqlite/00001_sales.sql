-- +goose Up

CREATE TABLE goods (
  id uuid NOT NULL,
  sku text,
  name text NOT NULL,
  title text,
  detail text,
  image_url text,
  search_text text NOT NULL,
  price integer NOT NULL,
  currency text NOT NULL,
  stock integer,
  last_sale_id uuid,
  created_at datetime NOT NULL,
  rehearsal uuid,
  merchant_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT goods_users_merchant FOREIGN KEY (merchant_id) REFERENCES users (id),
  CONSTRAINT goods_stock CHECK (stock >= 0)
);
CREATE INDEX goods_created_at_id ON goods (created_at, id);
CREATE INDEX goods_merchant_id_created_at ON goods (merchant_id, created_at);

CREATE TABLE orders (
  id uuid NOT NULL,
  status text NOT NULL,
  released bool NOT NULL DEFAULT (false),
  goods_name text NOT NULL,
  unit_price integer NOT NULL,
  currency text NOT NULL,
  quantity integer NOT NULL,
  channel text NOT NULL,
  created_at datetime NOT NULL,
  pay_by datetime NOT NULL,
  paid_at datetime,
  version integer NOT NULL,
  sale_id uuid NOT NULL,
  buyer_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT orders_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id),
  CONSTRAINT orders_users_buyer FOREIGN KEY (buyer_id) REFERENCES users (id),
  CONSTRAINT order_quantity CHECK (quantity > 0)
);
CREATE INDEX order_buyer_id_created_at ON orders (buyer_id, created_at);
CREATE INDEX order_sale_id_version ON orders (sale_id, version);
CREATE INDEX order_sale_id_created_at ON orders (sale_id, created_at);
CREATE INDEX order_status_pay_by ON orders (status, pay_by);

CREATE TABLE refusals (
  id uuid NOT NULL,
  code text NOT NULL,
  version integer NOT NULL,
  sale_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT refusals_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id)
);
CREATE INDEX refusal_sale_id_version ON refusals (sale_id, version);

CREATE TABLE sales (
  id uuid NOT NULL,
  merchant_id uuid NOT NULL,
  price integer NOT NULL,
  currency text NOT NULL,
  starts_at datetime NOT NULL,
  ends_at datetime NOT NULL,
  per_buyer_limit integer NOT NULL DEFAULT (0),
  pay_within_seconds integer NOT NULL,
  review text NOT NULL DEFAULT ('PENDING'),
  review_note text,
  paused bool NOT NULL DEFAULT (false),
  active bool NOT NULL DEFAULT (false),
  stock integer NOT NULL,
  remaining integer NOT NULL,
  unpaid integer NOT NULL DEFAULT (0),
  returned integer NOT NULL DEFAULT (0),
  version integer NOT NULL DEFAULT (1),
  freed_version integer NOT NULL DEFAULT (0),
  created_at datetime NOT NULL,
  rehearsal uuid,
  goods_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT sales_goods_goods FOREIGN KEY (goods_id) REFERENCES goods (id),
  CONSTRAINT sale_units CHECK (remaining >= 0 AND unpaid >= 0 AND returned >= 0 AND remaining + unpaid + returned <= stock)
);
CREATE INDEX sale_active ON sales (active);
CREATE INDEX sale_goods_id ON sales (goods_id);
CREATE INDEX sale_starts_at_id ON sales (starts_at, id);
CREATE INDEX sale_merchant_id_created_at ON sales (merchant_id, created_at);

CREATE TABLE sessions (
  id uuid NOT NULL,
  refresh_hash blob,
  previous_hash blob,
  expires_at datetime NOT NULL,
  ended bool NOT NULL DEFAULT (false),
  changed_at datetime,
  user_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT sessions_users_user FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
);
CREATE INDEX session_user_id ON sessions (user_id);
CREATE INDEX session_changed_at ON sessions (changed_at);
CREATE INDEX session_expires_at ON sessions (expires_at);

CREATE TABLE settings (
  id text NOT NULL,
  value text NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE users (
  id uuid NOT NULL,
  phone text,
  password_hash text,
  nickname text NOT NULL,
  avatar_url text,
  role text NOT NULL,
  registered_at datetime NOT NULL,
  last_login_at datetime,
  login_count integer NOT NULL DEFAULT (0),
  rehearsal uuid,
  PRIMARY KEY (id)
);
CREATE UNIQUE INDEX users_phone_key ON users (phone);
