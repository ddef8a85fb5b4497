-- +goose Up

ALTER TABLE sales ADD COLUMN admission text NOT NULL DEFAULT 'FIRST_COME';
ALTER TABLE sales ADD COLUMN seed blob;
ALTER TABLE sales ADD COLUMN drawn_at datetime;
ALTER TABLE sales ADD COLUMN waiting integer NOT NULL DEFAULT 0;
ALTER TABLE sales ADD COLUMN round integer NOT NULL DEFAULT 0;

CREATE TABLE places (
  id uuid NOT NULL,
  sale_id uuid NOT NULL,
  buyer_id uuid NOT NULL,
  quantity integer NOT NULL,
  channel text NOT NULL,
  rank integer NOT NULL,
  round integer NOT NULL,
  status text NOT NULL,
  drawn bool NOT NULL,
  free integer NOT NULL DEFAULT 0,
  joined_at datetime NOT NULL,
  version integer NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT places_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id),
  CONSTRAINT places_users_buyer FOREIGN KEY (buyer_id) REFERENCES users (id)
);
CREATE INDEX place_buyer_id ON places (buyer_id);
CREATE INDEX place_sale_id_version ON places (sale_id, version);
CREATE INDEX place_sale_id_round_status_rank_id ON places (sale_id, round, status, rank, id);
