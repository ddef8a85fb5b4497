package feed

import (
	"context"
	"encoding/base64"
	"encoding/binary"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/orderevent"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

const (
	markSize   = 6
	cursorSize = 16 + 8 + markSize
	// The cursor of a milestone has its number too.
	milestoneCursorSize = cursorSize + 8
)

// Cursor is the place behind an event, or at position 0 the start of a feed.
type Cursor struct {
	merchant uuid.UUID
	position int64
	// mark is the random end of the event's id. A restored database hands out
	// positions again, and a reader who kept one must not skip events unawares.
	mark [markSize]byte
	// milestone is 0 unless the event is one. The position is then that of the order event before it.
	milestone int64
}

// CursorOf returns the place behind an event.
func CursorOf(event *ent.OrderEvent) Cursor {
	return Cursor{merchant: event.MerchantID, position: event.Position, mark: markOf(event.ID)}
}

func cursorOfMilestone(m *ent.Milestone) Cursor {
	return Cursor{m.MerchantID, m.Position, markOf(m.ID), m.Number}
}

func markOf(id uuid.UUID) [markSize]byte { return [markSize]byte(id[len(id)-markSize:]) }

func (c Cursor) String() string {
	raw := append(make([]byte, 0, cursorSize), c.merchant[:]...)
	raw = binary.BigEndian.AppendUint64(raw, uint64(c.position))
	if raw = append(raw, c.mark[:]...); c.milestone != 0 {
		raw = binary.BigEndian.AppendUint64(raw, uint64(c.milestone))
	}
	return base64.RawURLEncoding.EncodeToString(raw)
}

func isGiven(after *string) bool { return after != nil && text.Narrow(*after) != "" }

// locate checks the argument `after` against a merchant's feed. None is the start.
func (s *Service) locate(ctx context.Context, merchant uuid.UUID, after *string) (Cursor, error) {
	start := Cursor{merchant: merchant}
	if !isGiven(after) {
		return start, nil
	}
	raw, err := base64.RawURLEncoding.Strict().DecodeString(text.Narrow(*after))
	if err != nil || (len(raw) != cursorSize && len(raw) != milestoneCursorSize) {
		return Cursor{}, fault.Invalid("after", "BAD_CURSOR", "must be a cursor from orderEvents or a webhook")
	}
	cursor := Cursor{merchant: uuid.UUID(raw[:16]), position: int64(binary.BigEndian.Uint64(raw[16:])), mark: [markSize]byte(raw[cursorSize-markSize:])}
	if len(raw) == milestoneCursorSize {
		cursor.milestone = int64(binary.BigEndian.Uint64(raw[cursorSize:]))
	}
	if cursor.merchant != merchant {
		return Cursor{}, fault.Invalid("after", "OTHER_FEED", "is a cursor of another merchant's feed")
	}
	if cursor == start {
		return start, nil
	}
	stored, err := s.storedCursor(ctx, cursor)
	const advice = "if the database was restored, read on from an earlier cursor or from the start"
	switch {
	case ent.IsNotFound(err):
		return Cursor{}, fault.Invalid("after", "CURSOR_BEYOND_END", "is beyond the end of the feed; "+advice)
	case err != nil:
		return Cursor{}, err
	case stored != cursor:
		return Cursor{}, fault.Invalid("after", "UNKNOWN_EVENT", "names an event that the feed does not have; "+advice)
	default:
		return cursor, nil
	}
}

// storedCursor returns the cursor of the event that the feed has where another cursor points.
func (s *Service) storedCursor(ctx context.Context, at Cursor) (Cursor, error) {
	if at.milestone != 0 {
		m, err := s.milestone(ctx, at.merchant, at.milestone)
		if err != nil {
			return Cursor{}, err
		}
		return cursorOfMilestone(m), nil
	}
	event, err := s.db.OrderEvent.Query().Where(orderevent.MerchantID(at.merchant), orderevent.Position(at.position)).Only(ctx)
	if err != nil {
		return Cursor{}, err
	}
	return CursorOf(event), nil
}

// progress is how far a feed or a webhook has got, among order events and among milestones.
type progress struct{ position, milestone int64 }

// progressAt is that of a webhook which has accepted everything up to the argument `after`.
func (s *Service) progressAt(ctx context.Context, merchant uuid.UUID, after *string) (progress, error) {
	from, err := s.locate(ctx, merchant, after)
	if err == nil && from.milestone == 0 {
		from.milestone, err = s.milestonesBefore(ctx, merchant, from.position)
	}
	return progress{from.position, from.milestone}, err
}
