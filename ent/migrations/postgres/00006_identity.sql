-- +goose Up
ALTER TABLE "users"
  ADD COLUMN "issuer" character varying NULL,
  ADD COLUMN "external_id" character varying NULL,
  ADD COLUMN "erased" boolean NOT NULL DEFAULT false;
CREATE UNIQUE INDEX "user_issuer_external_id" ON "users" ("issuer", "external_id");

ALTER TABLE "sessions"
  ADD COLUMN "key_name" character varying NULL,
  ADD COLUMN "key_hash" bytea NULL,
  ADD COLUMN "read_only" boolean NOT NULL DEFAULT false;
