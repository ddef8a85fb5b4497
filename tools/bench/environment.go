package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"time"

	_ "github.com/lib/pq"
	"github.com/redis/go-redis/v9"

	"seckill/test/testenv"
)

const (
	// Every scenario runs on a fresh copy of the seed, so that none inherits another's rows.
	seedDatabase = "seed"
	shopDatabase = "shop"

	operatorPhone = "+8613800138000"
)

// environment is what scenarios share: the programs, the stores and the accounts.
type environment struct {
	options options
	// program is seckill, and bare the server that it is compared with.
	program, bare testenv.Program
	postgres      *testenv.Postgres
	admin         *sql.DB
	redisURL      string
	redis         *redis.Client
	cleanups      []func()

	operatorPassword string
	// seed names the program's own seed database, which it made at populatedAt.
	seed        string
	populatedAt time.Time
	// buyers are access tokens.
	buyers []string
}

func openEnvironment(ctx context.Context, o options) (_ *environment, err error) {
	env := &environment{options: o, seed: seedDatabase, operatorPassword: rand.Text()}
	defer func() {
		if err != nil {
			env.close()
		}
	}()
	if o.CPUProfile != "" {
		if err := os.MkdirAll(o.CPUProfile, 0o755); err != nil {
			return nil, err
		}
	}

	bin, remove, err := testenv.TempDir("bench")
	if err != nil {
		return nil, err
	}
	env.cleanups = append(env.cleanups, remove)
	if env.bare, err = testenv.Build(ctx, "seckill/tools/bench/bare", bin); err != nil {
		return nil, err
	}
	if env.program = (testenv.Program{Binary: o.Binary, Dir: bin}); o.Binary == "" {
		if env.program, err = testenv.Build(ctx, "seckill", bin); err != nil {
			return nil, err
		}
	}

	stores, err := testenv.StartStores(testenv.PostgresOptions{})
	if err != nil {
		return nil, err
	}
	env.postgres, env.redisURL, env.redis = stores.Postgres, stores.Redis.URL(), redis.NewClient(&redis.Options{Addr: stores.Redis.Addr()})
	env.cleanups = append(env.cleanups, stores.Stop, func() { env.redis.Close() })
	if env.admin, err = sql.Open("postgres", env.postgres.URL()); err != nil {
		return nil, err
	}
	env.cleanups = append(env.cleanups, func() { env.admin.Close() })
	return env, nil
}

// beside returns the environment of another build, on the same stores. It needs no closing.
// It has a seed of its own, since an older build cannot open a newer schema.
func (env *environment) beside(binary string) *environment {
	other := *env
	other.program.Binary, other.seed = binary, seedDatabase+"_beside"
	other.options.Binary, other.options.CPUProfile = binary, ""
	return &other
}

func (env *environment) close() {
	for _, cleanup := range slices.Backward(env.cleanups) {
		cleanup()
	}
}

// populate makes the seed database anew, with an operator and buyers.
func (env *environment) populate(ctx context.Context, buyers int) error {
	env.populatedAt = time.Now()
	if err := env.createDatabase(ctx, env.seed, "template0"); err != nil {
		return err
	}
	err := env.on(env.seed).AddUser(ctx, operatorPhone, "operator", env.operatorPassword)
	if err == nil {
		env.buyers, err = env.on(env.seed).AddBuyers(ctx, buyers)
	}
	if err != nil {
		return err
	}
	// Autovacuum would do this in the middle of some scenario.
	seed, err := sql.Open("postgres", env.databaseURL(env.seed))
	if err != nil {
		return err
	}
	_, err = seed.ExecContext(ctx, "VACUUM ANALYZE users, sessions")
	// Each copy of the seed is then a shop that has not run anywhere yet, for any build of seckill.
	_, unpinErr := seed.ExecContext(ctx, "DELETE FROM settings WHERE id IN ('location', 'home')")
	return errors.Join(err, unpinErr, seed.Close())
}

// reset gives the next scenario a copy of the seed and an empty Redis.
func (env *environment) reset(ctx context.Context) error {
	if err := env.createDatabase(ctx, shopDatabase, env.seed); err != nil {
		return err
	}
	// The copy is written out now, not while the clock runs.
	if _, err := env.admin.ExecContext(ctx, "CHECKPOINT"); err != nil {
		return err
	}
	return env.redis.FlushAll(ctx).Err()
}

func (env *environment) createDatabase(ctx context.Context, name, template string) error {
	if _, err := env.admin.ExecContext(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
		return err
	}
	_, err := env.admin.ExecContext(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template)
	return err
}

func (env *environment) databaseURL(name string) string {
	location, _ := url.Parse(env.postgres.URL()) // The driver has already connected with it.
	location.Path = "/" + name
	return location.String()
}

// on returns seckill for one of the databases.
func (env *environment) on(database string) testenv.Program {
	return env.program.With("SECKILL_DATABASE_URL=" + env.databaseURL(database))
}

func (env *environment) audit(ctx context.Context) error {
	_, err := testenv.Stdout(env.on(shopDatabase).Command(ctx, "audit"))
	return err
}

// storeCalls returns running totals of Redis commands, those inside scripts
// included, and of transactions in the shop's database.
func (env *environment) storeCalls(ctx context.Context) (commands, transactions int64, err error) {
	info := env.redis.InfoMap(ctx, "stats")
	if info.Err() != nil {
		return 0, 0, info.Err()
	}
	if _, err := fmt.Sscan(info.Item("Stats", "total_commands_processed"), &commands); err != nil {
		return 0, 0, fmt.Errorf("read Redis's command count: %w", err)
	}
	err = env.admin.QueryRowContext(ctx,
		`SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = $1`, shopDatabase).Scan(&transactions)
	return commands, transactions, err
}
