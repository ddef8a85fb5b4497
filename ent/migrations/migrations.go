// Package migrations holds the versioned SQL that builds the database, a
// folder for each dialect. A released file is never edited. A number that has
// no file is a migration in Go, which package store has.
package migrations

import "embed"

// Files has the folders postgres and sqlite.
//
//go:embed postgres/*.sql sqlite/*.sql
var Files embed.FS
