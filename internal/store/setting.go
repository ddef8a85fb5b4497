package store

import (
	"context"
	"crypto/rand"

	"seckill/ent"
)

// Secret returns the signing secret for installations that configure none.
func (db *DB) Secret(ctx context.Context) (string, error) { return db.madeOnce(ctx, "secret") }

// Installation returns the id that keeps this database's keys apart from others in a shared Redis.
func (db *DB) Installation(ctx context.Context) (string, error) {
	return db.madeOnce(ctx, "installation")
}

// madeOnce returns a random value that the first instance to ask has stored.
func (db *DB) madeOnce(ctx context.Context, name string) (string, error) {
	setting, err := db.Setting.Get(ctx, name)
	if ent.IsNotFound(err) {
		err = db.Write(ctx, func(tx *ent.Tx) error {
			return tx.Setting.Create().SetID(name).SetValue(rand.Text()).Exec(ctx)
		})
		if err == nil || IsDuplicate(err) {
			setting, err = db.Setting.Get(ctx, name)
		}
	}
	if err != nil {
		return "", err
	}
	return setting.Value, nil
}
