-- +goose Up
ALTER TABLE `users` ADD COLUMN `issuer` text NULL;
ALTER TABLE `users` ADD COLUMN `external_id` text NULL;
ALTER TABLE `users` ADD COLUMN `erased` bool NOT NULL DEFAULT (false);
CREATE UNIQUE INDEX `user_issuer_external_id` ON `users` (`issuer`, `external_id`);

ALTER TABLE `sessions` ADD COLUMN `key_name` text NULL;
ALTER TABLE `sessions` ADD COLUMN `key_hash` blob NULL;
ALTER TABLE `sessions` ADD COLUMN `read_only` bool NOT NULL DEFAULT (false);
