-- +goose Up

ALTER TABLE sales ADD COLUMN admission varchar NOT NULL DEFAULT 'FIRST_COME';
ALTER TABLE sales ADD COLUMN seed bytea;
ALTER TABLE sales ADD COLUMN drawn_at timestamptz;
ALTER TABLE sales ADD COLUMN waiting bigint NOT NULL DEFAULT 0;
ALTER TABLE sales ADD COLUMN round bigint NOT NULL DEFAULT 0;

CREATE TABLE places (
  id uuid NOT NULL,
  sale_id uuid NOT NULL,
  buyer_id uuid NOT NULL,
  quantity bigint NOT NULL,
  channel varchar NOT NULL,
  rank bigint NOT NULL,
  round bigint NOT NULL,
  status varchar NOT NULL,
  drawn boolean NOT NULL,
  free bigint NOT NULL DEFAULT 0,
  joined_at timestamptz NOT NULL,
  version bigint NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT places_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id),
  CONSTRAINT places_users_buyer FOREIGN KEY (buyer_id) REFERENCES users (id)
);
CREATE INDEX place_buyer_id ON places (buyer_id);
CREATE INDEX place_sale_id_version ON places (sale_id, version);
CREATE INDEX place_sale_id_round_status_rank_id ON places (sale_id, round, status, rank, id);
