-- +goose Up

CREATE TABLE webhooks (
  id uuid NOT NULL,
  url text NOT NULL,
  secret text NOT NULL,
  created_at datetime NOT NULL,
  position integer NOT NULL,
  message_end integer NOT NULL,
  replays integer NOT NULL DEFAULT (0),
  lease uuid NULL,
  due_at datetime NOT NULL,
  failures integer NOT NULL DEFAULT (0),
  delivered_at datetime NULL,
  last_error text NULL,
  last_error_at datetime NULL,
  merchant_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT webhooks_users_merchant FOREIGN KEY (merchant_id) REFERENCES users (id) ON DELETE NO ACTION
);
CREATE INDEX webhook_merchant_id ON webhooks (merchant_id);
