-- +goose Up

CREATE TABLE settings (
  id varchar NOT NULL,
  value varchar NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE users (
  id uuid NOT NULL,
  phone varchar,
  password_hash varchar,
  nickname varchar NOT NULL,
  avatar_url varchar,
  role varchar NOT NULL,
  registered_at timestamptz NOT NULL,
  last_login_at timestamptz,
  login_count bigint NOT NULL DEFAULT 0,
  rehearsal uuid,
  PRIMARY KEY (id)
);
CREATE UNIQUE INDEX users_phone_key ON users (phone);

CREATE TABLE goods (
  id uuid NOT NULL,
  sku varchar,
  name varchar NOT NULL,
  title varchar,
  detail text,
  image_url varchar,
  search_text text NOT NULL,
  price bigint NOT NULL,
  currency varchar NOT NULL,
  stock bigint,
  last_sale_id uuid,
  created_at timestamptz NOT NULL,
  rehearsal uuid,
  merchant_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT goods_users_merchant FOREIGN KEY (merchant_id) REFERENCES users (id),
  CONSTRAINT goods_stock CHECK (stock >= 0)
);
CREATE INDEX goods_created_at_id ON goods (created_at, id);
CREATE INDEX goods_merchant_id_created_at ON goods (merchant_id, created_at);

CREATE TABLE sales (
  id uuid NOT NULL,
  merchant_id uuid NOT NULL,
  price bigint NOT NULL,
  currency varchar NOT NULL,
  starts_at timestamptz NOT NULL,
  ends_at timestamptz NOT NULL,
  per_buyer_limit bigint NOT NULL DEFAULT 0,
  pay_within_seconds bigint NOT NULL,
  review varchar NOT NULL DEFAULT 'PENDING',
  review_note varchar,
  paused boolean NOT NULL DEFAULT false,
  active boolean NOT NULL DEFAULT false,
  stock bigint NOT NULL,
  remaining bigint NOT NULL,
  unpaid bigint NOT NULL DEFAULT 0,
  returned bigint NOT NULL DEFAULT 0,
  version bigint NOT NULL DEFAULT 1,
  freed_version bigint NOT NULL DEFAULT 0,
  created_at timestamptz NOT NULL,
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

CREATE TABLE orders (
  id uuid NOT NULL,
  status varchar NOT NULL,
  released boolean NOT NULL DEFAULT false,
  goods_name varchar NOT NULL,
  unit_price bigint NOT NULL,
  currency varchar NOT NULL,
  quantity bigint NOT NULL,
  channel varchar NOT NULL,
  created_at timestamptz NOT NULL,
  pay_by timestamptz NOT NULL,
  paid_at timestamptz,
  version bigint NOT NULL,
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
  code varchar NOT NULL,
  version bigint NOT NULL,
  sale_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT refusals_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id)
);
CREATE INDEX refusal_sale_id_version ON refusals (sale_id, version);

CREATE TABLE sessions (
  id uuid NOT NULL,
  refresh_hash bytea,
  previous_hash bytea,
  expires_at timestamptz NOT NULL,
  ended boolean NOT NULL DEFAULT false,
  changed_at timestamptz,
  user_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT sessions_users_user FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
);
CREATE INDEX session_user_id ON sessions (user_id);
CREATE INDEX session_changed_at ON sessions (changed_at);
CREATE INDEX session_expires_at ON sessions (expires_at);
