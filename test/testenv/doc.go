// Package testenv runs seckill and private Postgres and Redis servers for the tests, the
// benchmark and the drill. The servers are those installed on the machine. Each has its own
// loopback port and temporary directory, can be crashed, frozen and started
// again, and goes away with the process that started it, however that ends.
//
// StartPostgres, StartRedis and StartProxy return errors, for programs. The
// functions that take a testing.TB clean up after the test, and skip it when a
// server is not installed; they need Main in the package's TestMain.
//
// The package imports nothing of the product, so any package's tests may use it. Its
// sub-packages do: migrated has databases that are ready, and inprocess runs seckill without a process.
package testenv
