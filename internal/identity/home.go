package identity

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"seckill/ent"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

// homeRow is the setting that says where the shop last ran.
const homeRow = "home"

// whatIsIt ends every refusal that only a person can settle.
const whatIsIt = "If it replaces the shop's database for good, run `seckill adopt restore`. If the original lives on, run `seckill adopt copy"

// home is where a database lies. A standby, a snapshot or a cloned disk has the same as its original.
type home struct {
	// Cluster, Database and Table are the numbers that Postgres gave the cluster, the database and the settings. Row
	// is that of the transaction which wrote the installation. A dump gets new numbers, and pg_upgrade changes only the first.
	Cluster, Database, Table, Row string `json:",omitempty"`
	// File is the path of a SQLite file.
	File string `json:",omitempty"`
	// Nowhere says why the database cannot be the shop's, wherever it lies.
	Nowhere string `json:",omitempty"`
}

func (h home) String() string {
	encoded, _ := json.Marshal(h)
	return string(encoded)
}

// storedHome is zero if the shop has never run.
func storedHome(stored map[string]string) (h home) {
	if location := stored[store.LocationRow]; stored[homeRow] != "" {
		_ = json.Unmarshal([]byte(stored[homeRow]), &h)
	} else if numbers := locationNumbers.FindStringSubmatch(location); numbers != nil {
		h.Cluster, h.Database, h.Table = numbers[1], numbers[2], numbers[3]
	} else if location != "a SQLite file" {
		h.Nowhere = location
	}
	return h
}

// locationNumbers reads a home as release 2 stored it.
var locationNumbers = regexp.MustCompile(`^cluster (-?\d*), database (\d+), table (\d+)$`)

func findHome(ctx context.Context, db *store.DB) (h home, err error) {
	if !db.Postgres {
		h.File, err = filepath.EvalSymlinks(db.Name)
		return h, err
	}
	err = db.Snapshot(ctx, func(tx *ent.Tx) error {
		// A host may keep the cluster's number to itself.
		var readable bool
		err := store.ScanRow(ctx, tx, `SELECT oid, 'settings'::regclass::oid, COALESCE((SELECT xmin::text FROM settings WHERE id = $1), ''),
			COALESCE(has_function_privilege(to_regprocedure('pg_control_system()'), 'EXECUTE'), false)
			FROM pg_database WHERE datname = current_database()`, []any{pinInstallation}, &h.Database, &h.Table, &h.Row, &readable)
		if err != nil || !readable {
			return err
		}
		return store.ScanRow(ctx, tx, "SELECT system_identifier FROM pg_control_system()", nil, &h.Cluster)
	})
	return h, err
}

// evidenceOfCopy says what shows that a database which lies here is not the one that the shop last ran on, if anything does.
func evidenceOfCopy(ctx context.Context, stored map[string]string, here home) string {
	switch was := storedHome(stored); {
	case was.Nowhere != "":
		return "this is " + was.Nowhere
	case was == home{}, was == here:
		return ""
	case was.File != "" && here.File != "":
		if stillLies(ctx, was.File, here.File, stored[pinShop]) {
			return "this is a copy of " + was.File + ", which is still there"
		}
		return ""
	case was.Database == here.Database && was.Table == here.Table &&
		(was.Row == here.Row || (was.Cluster != "" && was.Cluster == here.Cluster) || (was.Row == "" && here.Cluster == "")):
		return ""
	default:
		return "this is not the database that the shop last ran on"
	}
}

// stillLies reports whether the shop's file is at its old path, and is not this file. One that cannot be read may be it.
func stillLies(ctx context.Context, old, own, mark string) bool {
	oldFile, err := os.Stat(old)
	if err != nil || !oldFile.Mode().IsRegular() || isSameFile(old, own) {
		return false
	}
	db, err := store.Open(ctx, old, 2, store.ReadAnyVersion)
	if err != nil {
		return errors.Is(err, fs.ErrPermission) || store.IsOutage(err)
	}
	defer func() { _ = db.Close() }()
	stored, err := db.Settings(ctx)
	return err != nil || (stored[pinShop] == mark && storedHome(stored).Nowhere == "")
}

// otherDatabaseError is the refusal of a database that says by itself that it is a copy or a backup.
type otherDatabaseError struct{ evidence string }

func (e otherDatabaseError) Error() string { return e.evidence + ". " + whatIsIt + "`" }

// checkHome refuses a copy, and follows the shop if it has moved.
func checkHome(ctx context.Context, db *store.DB, stored map[string]string) error {
	here, err := findHome(ctx, db)
	if err != nil {
		return fault.Setting("database-url", err)
	}
	if evidence := evidenceOfCopy(ctx, stored, here); evidence != "" {
		return fault.Setting("database-url", otherDatabaseError{evidence})
	}
	// Instances may reach one file by different paths, so only a path that leads nowhere is replaced.
	if was := storedHome(stored); stored[homeRow] != "" && (was == here || isSameFile(was.File, here.File)) {
		return nil
	}
	return db.ReplaceSettings(ctx, map[string]string{homeRow: here.String()})
}

func isSameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, secondErr := os.Stat(b)
	return err == nil && secondErr == nil && os.SameFile(first, second)
}

// Backup copies a SQLite database to a new file, which knows that it is a backup.
func Backup(ctx context.Context, db *store.DB, path string) error {
	const what = "a backup"
	// Release 2 reads the second, should the shop have to go back to it.
	return db.Backup(ctx, path, map[string]string{homeRow: home{Nowhere: what}.String(), store.LocationRow: what})
}
