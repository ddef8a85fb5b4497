-- +goose Up

CREATE TABLE sandbox_payments (
  id uuid NOT NULL,
  amount bigint NOT NULL,
  currency varchar NOT NULL,
  description varchar NOT NULL,
  return_url varchar NOT NULL,
  status varchar NOT NULL,
  PRIMARY KEY (id)
);
