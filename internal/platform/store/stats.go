package store

import (
	"database/sql"

	"github.com/redis/go-redis/v9"
)

// PoolStats describes the connections to the database.
func (db *DB) PoolStats() sql.DBStats {
	stats, reserve := db.pool.Stats(), db.reserve.Stats()
	stats.MaxOpenConnections += reserve.MaxOpenConnections
	stats.OpenConnections += reserve.OpenConnections
	stats.InUse += reserve.InUse
	stats.Idle += reserve.Idle
	return stats
}

// PoolStats describes the connections to Redis, without calling it.
func (r *Redis) PoolStats() *redis.PoolStats { return clientOf(r).PoolStats() }
