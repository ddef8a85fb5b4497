package checkout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"seckill/ent"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/internal/payment"
	"seckill/internal/platform/step"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

const (
	// recoverRow is the setting that has, from a restore until its recovery ends, the time since which payments may be missing.
	recoverRow = "recover payments since"
	// restoredRow has the time of the last restore.
	restoredRow = "restored at"
	// scanStep is how many things a scan works on at once, and then stores its place.
	scanStep = 20
	// scanClaim keeps other instances off a scan that is getting on.
	scanClaim = 20 * time.Second
	// scanRound is for how long an instance scans before it turns to the newest refunds again, and reports its progress.
	scanRound = 25 * time.Second
)

// RestoreSettings are what a restore must store, so that the provider is asked for the money since a time.
// With the zero time they are for a copy, and forget any recovery that was under way.
func RestoreSettings(stored map[string]string, since, now time.Time) map[string]string {
	if since.IsZero() {
		return map[string]string{recoverRow: "", restoredRow: "", listingRow: ""}
	}
	return map[string]string{
		recoverRow: cmp.Or(stored[recoverRow], since.Format(time.RFC3339)), restoredRow: now.Format(time.RFC3339Nano), listingRow: "",
	}
}

// RestoredAt is zero for a shop that has never been restored.
func RestoredAt(stored map[string]string) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, stored[restoredRow])
	return at
}

// scan is a reading of whole lists, which goes on from where it was in any round and on any instance.
type scan struct {
	// Since is zero for a review, and the time of the backup for a recovery.
	Since        time.Time
	Stage        int
	After        string
	Read         int
	ClaimedUntil time.Time
}

type stage struct {
	name string
	kind payment.Kind
	// withoutOrder picks the payments whose order is lost too. They come last, as each takes two requests and holds no unit.
	withoutOrder bool
}

var (
	review   = []stage{{name: "disputes", kind: payment.Disputes}, {name: "refunds", kind: payment.Refunds}}
	recovery = slices.Concat([]stage{{name: "payments of stored orders", kind: payment.Payments}}, review,
		[]stage{{name: "payments without an order", kind: payment.Payments, withoutOrder: true}})
)

// RecoverPayments starts or carries on the recovery after a restore, whichever instance has claimed it.
func (s *Service) RecoverPayments(ctx context.Context) error {
	if s.account() == nil {
		return nil
	}
	return s.scanFor(ctx, func(l *listing) bool { return l.Scan != nil && !l.Scan.Since.IsZero() })
}

func (s *Service) carryOnScan(ctx context.Context, hasMoney bool) error {
	now := s.db.Now()
	return s.scanFor(ctx, func(l *listing) bool {
		if l.Reviewed.IsZero() && !hasMoney {
			// The newest pages have all that a new shop can have missed on its first day.
			l.Reviewed = now
			return true
		}
		if l.Scan == nil && hasMoney && now.Sub(l.Reviewed).Abs() >= reviewEvery {
			l.Scan = &scan{}
		}
		return l.Scan != nil && !now.Before(l.Scan.ClaimedUntil)
	})
}

// scanFor works for a round on the scan that is under way, if wanted says so. A recovery takes the place of a review.
func (s *Service) scanFor(ctx context.Context, wanted func(*listing) bool) error {
	var since time.Time
	pending, err := s.db.Setting.Get(ctx, recoverRow)
	if pending != nil {
		since, err = time.Parse(time.RFC3339, pending.Value)
	}
	if err = ent.MaskNotFound(err); err != nil {
		return err
	}
	var at *scan
	mine, err := s.changeListing(ctx, func(l *listing) bool {
		if !since.IsZero() && (l.Scan == nil || !l.Scan.Since.Equal(since)) {
			l.Scan = &scan{Since: since}
		}
		if !wanted(l) {
			return false
		}
		if at = l.Scan; at != nil {
			at.ClaimedUntil = s.db.Now().Add(scanClaim)
		}
		return true
	})
	if !mine || at == nil {
		return err
	}
	return s.scanRound(ctx, at)
}

func (s *Service) scanRound(ctx context.Context, at *scan) (err error) {
	stages, recovering := review, !at.Since.IsZero()
	if recovering {
		stages = recovery
	}
	for until := time.Now().Add(scanRound); at.Stage < len(stages) && err == nil && time.Now().Before(until); {
		if at.After == "" && recovering {
			s.log.Info("recovering payments", "step", at.Stage+1, "of", len(stages), "reading", stages[at.Stage].name)
		}
		err = s.scanPage(ctx, at, stages[at.Stage], until)
	}
	ctx, done := context.WithoutCancel(ctx), at.Stage == len(stages)
	if recovering && done {
		s.log.Info("the payments since the backup have been recorded or refunded", "since", at.Since)
		err = s.db.ReplaceSettings(ctx, map[string]string{recoverRow: ""})
	} else if recovering {
		s.log.Info("recovering payments", "step", at.Stage+1, "of", len(stages), "reading", stages[at.Stage].name, "read", at.Read)
	}
	_, saveErr := s.changeListing(ctx, func(l *listing) bool {
		if l.Scan, at.ClaimedUntil = at, (time.Time{}); done {
			l.Scan, l.Reviewed = nil, s.db.Now()
		}
		return true
	})
	return errors.Join(err, saveErr)
}

// scanPage moves at on as it works through the next page, or as much of it as there is time for.
func (s *Service) scanPage(ctx context.Context, at *scan, of stage, until time.Time) error {
	since := at.Since
	if of.kind != payment.Payments {
		// A recovery needs all that could still change when the backup was taken.
		since = cmp.Or(since, s.db.Now()).Add(-changesFor[of.kind])
	}
	page, more, err := s.list(ctx, of.kind, since, at.After)
	if errors.Is(err, payment.ErrUnknown) {
		// The place is one in another account's list.
		at.After, at.Read = "", 0
	}
	for part := range slices.Chunk(page, scanStep) {
		if of.kind == payment.Payments {
			err = s.recoverAll(ctx, part, of.withoutOrder)
		} else {
			err = s.noteListed(ctx, part)
		}
		if err != nil {
			return err
		}
		at.After, at.Read = part[len(part)-1].Cursor, at.Read+len(part)
		if now := s.db.Now(); at.ClaimedUntil.Sub(now) < scanClaim-time.Second {
			at.ClaimedUntil = now.Add(scanClaim)
			_, err = s.changeListing(ctx, func(l *listing) bool { l.Scan = at; return true })
		}
		if err != nil || time.Now().After(until) {
			return err
		}
	}
	if err == nil && !more {
		at.Stage, at.After, at.Read = at.Stage+1, "", 0
	}
	return err
}

// recoverAll takes the money of those listed payments that the books lack.
func (s *Service) recoverAll(ctx context.Context, listed []payment.Notice, withoutOrder bool) error {
	var ids, orderIDs []uuid.UUID
	for _, paid := range listed {
		ids, orderIDs = append(ids, paid.ID), append(orderIDs, paid.Order)
	}
	stored, err := s.db.Payment.Query().Where(store.IDIn(entpayment.FieldID, ids)).All(ctx)
	orders, ordersErr := s.db.Order.Query().Where(store.IDIn(entorder.FieldID, orderIDs)).IDs(ctx)
	if err := cmp.Or(err, ordersErr); err != nil {
		return err
	}
	var work errgroup.Group
	for _, paid := range listed {
		var p *ent.Payment
		if i := slices.IndexFunc(stored, func(p *ent.Payment) bool { return p.ID == paid.ID }); i >= 0 {
			p = stored[i]
		}
		missing := paid.ID != uuid.Nil && paid.Status == payment.Paid && (p == nil || rules.StageOf(p) != rules.Paid)
		if missing && withoutOrder == (p == nil && !slices.Contains(orders, paid.Order)) {
			ctx := step.Task(ctx)
			work.Go(func() error { return s.takeMoney(ctx, paid, p, s.patiently) })
		}
	}
	return work.Wait()
}
