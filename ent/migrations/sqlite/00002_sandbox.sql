-- +goose Up

CREATE TABLE sandbox_payments (
  id uuid NOT NULL,
  amount integer NOT NULL,
  currency text NOT NULL,
  description text NOT NULL,
  return_url text NOT NULL,
  status text NOT NULL,
  PRIMARY KEY (id)
);
