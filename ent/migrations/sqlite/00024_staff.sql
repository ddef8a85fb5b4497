-- +goose Up

ALTER TABLE users ADD COLUMN employer_id uuid;
ALTER TABLE users ADD COLUMN staff_scopes text;
ALTER TABLE users ADD COLUMN staff_read_only bool NOT NULL DEFAULT (false);
CREATE INDEX user_employer_id ON users (employer_id) WHERE employer_id IS NOT NULL;

CREATE TABLE invitations (
    id uuid NOT NULL,
    merchant_id uuid NOT NULL,
    secret_hash blob NOT NULL,
    scopes text NOT NULL,
    read_only bool NOT NULL,
    expires_at datetime NOT NULL,
    accepted_by uuid,
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX invitation_secret_hash ON invitations (secret_hash);
CREATE INDEX invitation_merchant_id ON invitations (merchant_id);

ALTER TABLE webhooks ADD COLUMN created_by uuid;
