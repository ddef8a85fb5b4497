package store

import (
	"context"
	"maps"
	"slices"

	"seckill/ent"
	"seckill/ent/setting"
)

const replaceSettingSQL = "INSERT INTO settings (id, value) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET value = excluded.value"

// Pin returns the value that is stored under a name. If there is none, it stores the one given.
func (db *DB) Pin(ctx context.Context, name, value string) (string, error) {
	stored, err := db.Setting.Get(ctx, name)
	if ent.IsNotFound(err) {
		err = db.Write(ctx, func(tx *ent.Tx) error { return tx.Setting.Create().SetID(name).SetValue(value).Exec(ctx) })
		if err == nil || IsDuplicate(err) {
			stored, err = db.Setting.Get(ctx, name)
		}
	}
	if err != nil {
		return "", err
	}
	return stored.Value, nil
}

// Settings returns every stored value by its name.
func (db *DB) Settings(ctx context.Context) (map[string]string, error) {
	rows, err := db.Setting.Query().All(ctx)
	values := make(map[string]string, len(rows))
	for _, row := range rows {
		values[row.ID] = row.Value
	}
	return values, err
}

// ReplaceSettings stores values in one transaction. An empty one removes its name.
func (db *DB) ReplaceSettings(ctx context.Context, values map[string]string) error {
	return db.Write(ctx, func(tx *ent.Tx) error {
		// In one order, so that two programs cannot deadlock.
		for _, name := range slices.Sorted(maps.Keys(values)) {
			var err error
			if values[name] == "" {
				_, err = tx.Setting.Delete().Where(setting.ID(name)).Exec(ctx)
			} else {
				err = Exec(ctx, tx, replaceSettingSQL, name, values[name])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
