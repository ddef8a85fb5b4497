-- +goose Up

ALTER TABLE users ADD COLUMN suspended boolean NOT NULL DEFAULT false;
CREATE INDEX user_role ON users (role);

CREATE TABLE sale_events (
  id uuid NOT NULL,
  version bigint NOT NULL,
  kind varchar NOT NULL,
  at timestamptz NOT NULL,
  actor_id uuid,
  note varchar,
  sale_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT sale_events_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id) ON DELETE CASCADE
);
CREATE INDEX saleevent_sale_id_version ON sale_events (sale_id, version);
