package checkout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/ent/setting"
	"seckill/internal/payment"
	"seckill/internal/platform/store"
)

const (
	// listingRow is the setting in which the instances keep their listing.
	listingRow = "provider listing"
	// The wait between two looks at the newest refunds and disputes is a tenth of the time since
	// money last moved, within these bounds. A quiet shop thus keeps within the reads that it is allotted.
	minListingWait = 30 * time.Second
	maxListingWait = time.Hour
	// listingMargin covers clocks that differ.
	listingMargin = 10 * time.Minute
	// reviewEvery is how often the lists are read back as far as anything in them can still change.
	reviewEvery = 24 * time.Hour
	// maxForeign bounds the intents that an instance remembers as not being the shop's.
	maxForeign = 100_000
)

// changesFor is for how long after it was made a refund can fail, and a dispute be decided.
var changesFor = map[payment.Kind]time.Duration{payment.Refunds: 35 * 24 * time.Hour, payment.Disputes: 180 * 24 * time.Hour}

// listing is how far the shop has got in reading the provider's lists.
type listing struct {
	Newest, Reviewed time.Time
	// Scan is the review or the recovery that is under way.
	Scan *scan `json:",omitempty"`
}

// changeListing lets change decide on the stored listing, and stores what it makes of it unless it returns false.
func (s *Service) changeListing(ctx context.Context, change func(*listing) bool) (changed bool, err error) {
	decide := func(stored string) (l listing, changed bool) {
		// One that cannot be read starts anew.
		_ = json.Unmarshal([]byte(stored), &l)
		return l, change(&l)
	}
	stored, err := s.db.Pin(ctx, listingRow, "{}")
	if _, changed = decide(stored); err != nil || !changed {
		return false, err
	}
	err = s.db.Write(ctx, func(tx *ent.Tx) error {
		row, err := tx.Setting.Query().Where(setting.ID(listingRow), store.ForUpdate()).Only(ctx)
		if err != nil {
			return err
		}
		var l listing
		if l, changed = decide(row.Value); !changed {
			return nil
		}
		encoded, err := json.Marshal(l)
		return cmp.Or(err, tx.Setting.UpdateOne(row).SetValue(string(encoded)).Exec(ctx))
	})
	return changed && err == nil, err
}

// ReadLists makes up for webhooks that were lost or never sent, by reading the account's own lists.
// One instance at a time does so, and each does at its start. Only one goroutine may call it.
func (s *Service) ReadLists(ctx context.Context) error {
	if s.account() == nil {
		return nil
	}
	moved, err := s.lastMovement(ctx)
	if err != nil {
		return err
	}
	return errors.Join(s.readNewest(ctx, moved), s.carryOnScan(ctx, !moved.IsZero()))
}

// lastMovement is zero if the provider has taken no payment that can still change.
func (s *Service) lastMovement(ctx context.Context) (time.Time, error) {
	paid, err := s.db.Payment.Query().Where(s.atProvider(), entpayment.PaidAtGT(s.db.Now().Add(-changesFor[payment.Disputes]))).
		Order(ent.Desc(entpayment.FieldPaidAt)).First(ctx)
	if paid == nil {
		return time.Time{}, ent.MaskNotFound(err)
	}
	refunded, err := s.db.Refund.Query().Order(ent.Desc(refund.FieldCreatedAt)).First(ctx)
	if refunded != nil && refunded.CreatedAt.After(*paid.PaidAt) {
		return refunded.CreatedAt, nil
	}
	return *paid.PaidAt, ent.MaskNotFound(err)
}

// readNewest reads a page of each list, and more if more has been made since the last time.
func (s *Service) readNewest(ctx context.Context, moved time.Time) error {
	now, last := s.db.Now(), time.Time{}
	mine, err := s.changeListing(ctx, func(l *listing) bool {
		last, l.Newest = l.Newest, now
		return !s.listed || (!moved.IsZero() && now.Sub(last).Abs() >= min(max(now.Sub(moved)/10, minListingWait), maxListingWait))
	})
	if !mine {
		return err
	}
	s.listed = true
	for _, kind := range []payment.Kind{payment.Disputes, payment.Refunds} {
		for after, more := "", true; more && err == nil; {
			var page []payment.Notice
			if page, more, err = s.list(ctx, kind, now.Add(-changesFor[kind]), after); err == nil && len(page) > 0 && !moved.IsZero() {
				oldest := page[len(page)-1]
				after, more = oldest.Cursor, more && !last.IsZero() && oldest.At.After(last.Add(-listingMargin))
				err = s.noteListed(ctx, page)
			} else {
				more = false
			}
		}
	}
	if err != nil {
		// The next round that is due reads back as far.
		_, _ = s.changeListing(context.WithoutCancel(ctx), func(l *listing) bool {
			l.Newest = last
			return !last.IsZero()
		})
	}
	return err
}

// list takes a list that the key may not read for an empty one, and warns of it once.
func (s *Service) list(ctx context.Context, kind payment.Kind, since time.Time, after string) (page []payment.Notice, more bool, err error) {
	err = s.patiently(ctx, func(ctx context.Context) (err error) {
		page, more, err = s.account().List(ctx, kind, since, after)
		return err
	})
	if kind == payment.Payments || !errors.Is(err, payment.ErrForbidden) {
		return page, more, err
	}
	if !s.forbidden[kind] {
		s.log.Warn("the key may not list "+string(kind)+", so one whose webhook is lost goes unnoticed; let it read them", "error", err)
	}
	s.forbidden[kind] = true
	return nil, false, nil
}

// noteListed records the refunds or disputes on a page. It leaves alone the money of payments that the database lacks.
func (s *Service) noteListed(ctx context.Context, page []payment.Notice) error {
	known, err := s.byIntent(ctx, page)
	for i := 0; i < len(page) && err == nil; i++ {
		switch notice := page[i]; {
		case known[notice.Intent] != nil:
			err = s.recordReturn(ctx, known[notice.Intent], notice)
		case notice.Intent != "" && !s.foreign[notice.Intent]:
			err = s.noteUnknown(ctx, notice)
		}
	}
	return err
}

func (s *Service) noteUnknown(ctx context.Context, notice payment.Notice) error {
	if notice.ID != uuid.Nil {
		if p, err := s.payments.Load(ctx, notice.ID); p == nil {
			return err
		}
	}
	paid, p, err := s.find(ctx, notice, s.patiently)
	switch {
	case err != nil:
		return err
	case p != nil && s.reaches(p):
		return s.takeMoney(ctx, paid, p, s.patiently)
	case len(s.foreign) >= maxForeign:
		clear(s.foreign)
	}
	s.foreign[notice.Intent] = true
	return nil
}
