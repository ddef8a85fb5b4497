package batch

import (
	"context"
	"time"

	"github.com/google/uuid"
)

const (
	loaderSize = 500
	// loaderLinger is long enough for the rows of a list to ask for their relations.
	loaderLinger = 2 * time.Millisecond
)

// Loader reads rows by id, with one query for all who ask at about the same time.
type Loader[Row any] struct {
	group Group[struct{}, uuid.UUID, *Row]
}

// NewLoader returns a Loader over a query that finds rows in any order.
func NewLoader[Row any](idOf func(*Row) uuid.UUID, find func(context.Context, []uuid.UUID) ([]*Row, error)) *Loader[Row] {
	run := func(ctx context.Context, _ struct{}, ids []uuid.UUID) ([]*Row, error) {
		found, err := find(ctx, ids)
		byID := make(map[uuid.UUID]*Row, len(found))
		for _, row := range found {
			byID[idOf(row)] = row
		}
		rows := make([]*Row, len(ids))
		for i, id := range ids {
			rows[i] = byID[id]
		}
		return rows, err
	}
	return &Loader[Row]{Group[struct{}, uuid.UUID, *Row]{Size: loaderSize, Linger: loaderLinger, Run: run}}
}

// Load returns the row, or nil if there is none.
func (l *Loader[Row]) Load(ctx context.Context, id uuid.UUID) (*Row, error) {
	return l.group.Do(ctx, struct{}{}, id)
}

// Reload completes otter's Loader interface, so that a cache can stand in front.
func (l *Loader[Row]) Reload(ctx context.Context, id uuid.UUID, _ *Row) (*Row, error) {
	return l.Load(ctx, id)
}
