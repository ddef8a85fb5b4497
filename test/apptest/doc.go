// Package apptest tests the whole program from outside. Its tests run it against
// real Postgres, SQLite and Redis, and speak GraphQL to it over HTTP, WebSocket and
// server-sent events. An instance runs inside the test binary, unless a test needs a process.
//
// The harness_ files hold the cast: a shop is a database and a Redis, an
// instance is one `seckill serve` of a shop, a client is a user talking to an
// instance, and a sale is an approved sale. The fault_ files each take a way in
// which real shops have gone wrong, and end with sale.checkBooks.
package apptest
