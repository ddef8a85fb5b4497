-- +goose Up

CREATE TABLE webhooks (
  id uuid NOT NULL,
  url varchar NOT NULL,
  secret varchar NOT NULL,
  created_at timestamptz NOT NULL,
  position bigint NOT NULL,
  message_end bigint NOT NULL,
  replays bigint NOT NULL DEFAULT 0,
  lease uuid NULL,
  due_at timestamptz NOT NULL,
  failures bigint NOT NULL DEFAULT 0,
  delivered_at timestamptz NULL,
  last_error varchar NULL,
  last_error_at timestamptz NULL,
  merchant_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT webhooks_users_merchant FOREIGN KEY (merchant_id) REFERENCES users (id) ON DELETE NO ACTION
);
CREATE INDEX webhook_merchant_id ON webhooks (merchant_id);
