// Package feed hands a merchant every change to their orders: to a reader who
// asks, and to webhooks. The feed is the ledger's order history, whose
// positions follow the commits without gaps, so a place in it is one number.
// A webhook may ask for the milestones of sales too, which are counted apart.
// The database has the last word on how far a webhook has got.
package feed

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
)

// Service is the feeds and webhooks of all merchants.
type Service struct {
	db *store.DB
	// lag is the time.Duration that MeasureLag last found.
	lag atomic.Int64
}

// New returns the service.
func New(db *store.DB) *Service { return &Service{db: db} }

// Event is a change, with its order as that is now. Nothing of the order is
// copied into the feed, so what is erased from it is gone from here too.
type Event struct {
	*ent.OrderEvent
	Order *ent.Order
}

// Page is a stretch of a feed. End is where to read on, also if it has no events.
type Page struct {
	Events  []Event
	HasNext bool
	End     Cursor
}

// Read returns the events behind a cursor, in the feed of the named merchant or else the caller's.
func (s *Service) Read(ctx context.Context, caller access.Caller, named *uuid.UUID, after *string, first int) (Page, error) {
	merchant, err := s.merchant(ctx, caller, named)
	if err != nil {
		return Page{}, err
	}
	if _, err := page.Parse(first, nil); err != nil {
		return Page{}, err
	}
	from, err := s.locate(ctx, merchant, after)
	if err != nil {
		return Page{}, err
	}
	events, err := s.read(ctx, merchant, from.position, from.position+int64(first)+1, s.db.Order.Query())
	result := Page{Events: events[:min(len(events), first)], HasNext: len(events) > first, End: from}
	if len(events) > 0 {
		result.End = CursorOf(result.Events[len(result.Events)-1].OrderEvent)
	}
	return result, err
}

// read returns the events behind one position and up to another. The query for
// their orders says what else to load with them.
func (s *Service) read(ctx context.Context, merchant uuid.UUID, after, last int64, orders *ent.OrderQuery) ([]Event, error) {
	rows, err := s.db.OrderEvent.Query().
		Where(orderevent.MerchantID(merchant), orderevent.PositionGT(after), orderevent.PositionLTE(last)).
		Order(orderevent.ByPosition()).All(ctx)
	if len(rows) == 0 {
		return nil, err
	}
	ids := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		ids[i] = row.OrderID
	}
	found, err := orders.Where(order.IDIn(ids...)).All(ctx)
	if err != nil {
		return nil, err
	}
	byID := make(map[uuid.UUID]*ent.Order, len(found))
	for _, o := range found {
		byID[o.ID] = o
	}
	events := make([]Event, len(rows))
	for i, row := range rows {
		if events[i] = (Event{row, byID[row.OrderID]}); events[i].Order == nil {
			return nil, fmt.Errorf("event %s has no order", row.ID)
		}
	}
	return events, nil
}

// head returns the end of a merchant's feed.
func (s *Service) head(ctx context.Context, merchant uuid.UUID) (progress, error) {
	counter, err := s.db.Feed.Get(ctx, merchant)
	if err != nil {
		return progress{}, ent.MaskNotFound(err)
	}
	return progress{counter.Position, counter.Milestone}, nil
}

// merchant returns whose feed a call is about.
func (s *Service) merchant(ctx context.Context, caller access.Caller, named *uuid.UUID) (uuid.UUID, error) {
	if named == nil || *named == caller.Shop() {
		return caller.Shop(), nil
	}
	if !caller.Manages(*named) {
		return uuid.Nil, fault.New(fault.Forbidden, "Only operators may name another merchant.")
	}
	exists, err := store.RealUsers(s.db.User).Where(user.ID(*named)).Exist(ctx)
	if err == nil && !exists {
		err = fault.Missing("merchantId", "merchant")
	}
	return *named, err
}
