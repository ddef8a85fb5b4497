// Package page reads lists a page at a time. Every list is ordered by a time
// and then the id, and a cursor is that pair, so rows that come or go between
// two pages shift nothing.
package page

import (
	"encoding/base64"
	"encoding/binary"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/internal/platform/fault"
)

// MaxSize is the most rows in a page.
const MaxSize = 100

const (
	cursorSize = 8 + 16
	// lastMilli is the end of the year 9999, beyond which a database has no times.
	lastMilli = 253402300799999
)

// Cursor is a place in a list. The zero Cursor is the start.
type Cursor struct {
	Milli int64
	ID    uuid.UUID
}

// At returns the cursor of a row.
func At(t time.Time, id uuid.UUID) Cursor { return Cursor{t.UnixMilli(), id} }

func (c Cursor) String() string {
	raw := binary.BigEndian.AppendUint64(make([]byte, 0, cursorSize), uint64(c.Milli))
	return base64.RawURLEncoding.EncodeToString(append(raw, c.ID[:]...))
}

// Request asks for the rows after a cursor.
type Request struct {
	Size  int
	After Cursor
}

// Parse checks a list's first and after arguments.
func Parse(first int, after *string) (Request, error) {
	if first < 1 || first > MaxSize {
		return Request{}, fault.Invalid("first", "OUT_OF_RANGE", "must be between {min} and {max}", 1, MaxSize)
	}
	if after == nil || *after == "" {
		return Request{Size: first}, nil
	}
	raw, err := base64.RawURLEncoding.Strict().DecodeString(*after)
	if err != nil || len(raw) != cursorSize || binary.BigEndian.Uint64(raw) > lastMilli {
		return Request{}, fault.Invalid("after", "BAD_CURSOR", "must be the endCursor of an earlier page")
	}
	return Request{first, Cursor{int64(binary.BigEndian.Uint64(raw)), uuid.UUID(raw[8:])}}, nil
}

// Oldest is a predicate that also sorts and limits a query, earliest column first.
func (r Request) Oldest(column string) func(*sql.Selector) {
	return r.apply(column, sql.CompositeGT, sql.Asc)
}

// Newest is Oldest in the other direction.
func (r Request) Newest(column string) func(*sql.Selector) {
	return r.apply(column, sql.CompositeLT, sql.Desc)
}

// Before is the predicate of Newest alone, which neither sorts nor limits.
func (r Request) Before(column string) func(*sql.Selector) {
	return func(s *sql.Selector) { r.beyondCursor(s, column, sql.CompositeLT) }
}

func (r Request) beyondCursor(s *sql.Selector, column string, beyond func([]string, ...any) *sql.Predicate) {
	if r.After != (Cursor{}) {
		s.Where(beyond(s.Columns(column, "id"), time.UnixMilli(r.After.Milli).UTC(), r.After.ID))
	}
}

func (r Request) apply(column string, beyond func([]string, ...any) *sql.Predicate, direction func(string) string) func(*sql.Selector) {
	return func(s *sql.Selector) {
		r.beyondCursor(s, column, beyond)
		// The extra row tells whether there is a next page.
		s.OrderBy(direction(s.C(column)), direction(s.C("id"))).Limit(r.Size + 1)
	}
}

// Page is part of a list.
type Page[Row any] struct {
	Rows    []Row
	HasNext bool
	// End is the zero Cursor if the page is empty.
	End Cursor
}

// Of makes a page of the rows that a query with Oldest or Newest returned.
func Of[Row any](r Request, rows []Row, cursor func(Row) Cursor) Page[Row] {
	result := Page[Row]{Rows: rows[:min(len(rows), r.Size)], HasNext: len(rows) > r.Size}
	if len(rows) > 0 {
		result.End = cursor(result.Rows[len(result.Rows)-1])
	}
	return result
}
