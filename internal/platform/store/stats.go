package store

import (
	"database/sql"

	"github.com/redis/go-redis/v9"
)

// PoolStats describes the connections to the database.
func (db *DB) PoolStats() sql.DBStats { return db.pool.Stats() }

// PoolStats describes the connections to Redis, without calling it.
func (r *Redis) PoolStats() *redis.PoolStats { return clientOf(r).PoolStats() }
