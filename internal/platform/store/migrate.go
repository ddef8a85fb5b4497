package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"seckill/ent/migrations"
	"seckill/internal/platform/terms"
)

// Access says what opening a database may do to it. None touches another program's.
type Access int

const (
	// Upgrade sets up an empty database, and brings an older one up to date.
	Upgrade Access = iota
	// SetUp sets up an empty database, and needs any other to be up to date.
	SetUp
	// Use needs a database that is up to date.
	Use
	// Serve is Use for a server, which checks a SQLite file for damage first.
	Serve
	// Read is Use without any write.
	Read
	// ReadAnyVersion is Read for a command that does not look into the tables.
	ReadAnyVersion
)

func (a Access) creates() bool { return a == Upgrade || a == SetUp }
func (a Access) writes() bool  { return a != Read && a != ReadAnyVersion }

var errEmpty = errors.New("it holds no shop; check the setting, or set one up with `seckill migrate`")

// schema is what differs between the dialects in keeping the tables up to date.
type schema struct {
	dialect goose.Dialect
	folder  string
	// tables selects the name of each of the database's own tables.
	tables string
}

// goMigrations are the steps that SQL cannot take. Each serves both dialects, and has a number that their files leave out.
func (s schema) goMigrations() []*goose.Migration {
	return []*goose.Migration{
		goose.NewGoMigration(17, &goose.GoFunc{RunDB: refoldSearchTexts}, nil),
		goose.NewGoMigration(26, &goose.GoFunc{RunDB: func(ctx context.Context, pool *sql.DB) error {
			return terms.Rebuild(ctx, pool, s.dialect == goose.DialectPostgres)
		}}, nil),
	}
}

// version returns the number of the last migration that the database has had, or 0 if it is empty. It only reads.
func (s schema) version(ctx context.Context, db querier) (version int64, err error) {
	var tables, versionTables, ours int
	err = scanOne(ctx, db, `SELECT COUNT(*), COUNT(CASE WHEN name = 'goose_db_version' THEN 1 END),
		COUNT(CASE WHEN name IN ('settings', 'goods', 'sales', 'orders', 'refusals') THEN 1 END)
		FROM (`+s.tables+`) AS t`, &tables, &versionTables, &ours)
	if err == nil && versionTables == 1 {
		err = scanOne(ctx, db, "SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version", &version)
	}
	if empty := tables == versionTables && version == 0; err == nil && !empty && (ours < 5 || version == 0) {
		err = errors.New("it has another program's tables, so seckill leaves it alone; give seckill an empty database")
	}
	return version, err
}

// check says whether access allows the database to be used, and whether it must be migrated first.
func (s schema) check(ctx context.Context, db querier, access Access) (pending bool, err error) {
	current, err := s.version(ctx, db)
	if err != nil {
		return false, err
	}
	files, err := fs.ReadDir(migrations.Files, s.folder)
	switch known := int64(len(files) + len(s.goMigrations())); {
	case err != nil:
		return false, err
	case current == 0 && !access.creates():
		return false, errEmpty
	case current == known, access == ReadAnyVersion:
		return false, nil
	case current > known:
		return false, fmt.Errorf("its schema is version %d, but this seckill knows only %d; run a newer seckill", current, known)
	case current > 0 && access != Upgrade:
		return false, fmt.Errorf("its schema is version %d, and this seckill needs %d; take a backup, then run `seckill migrate`", current, known)
	default:
		return true, nil
	}
}

// migrate applies the pending migrations. The caller holds a lock that keeps other programs from doing the same.
func (s schema) migrate(ctx context.Context, pool *sql.DB) error {
	files, err := fs.Sub(migrations.Files, s.folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.dialect, pool, files, goose.WithDisableGlobalRegistry(true), goose.WithGoMigrations(s.goMigrations()...))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
