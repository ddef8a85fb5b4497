package catalog

import (
	"time"

	"seckill/ent"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
)

// Status is where a sale stands. It is computed from the clock; no job sets it.
type Status string

// The statuses of a sale.
const (
	Upcoming Status = "UPCOMING"
	Ended    Status = "ENDED"
	Paused   Status = "PAUSED"
	SoldOut  Status = "SOLD_OUT"
	Open     Status = "OPEN"
)

// StatusAt returns a sale's status at an instant.
func StatusAt(s *ent.Sale, now time.Time) Status {
	switch {
	case s.Review != sale.ReviewApproved:
		return Upcoming
	case !s.Active || !now.Before(s.EndsAt):
		return Ended
	case now.Before(s.StartsAt):
		return Upcoming
	case rules.IsPaused(s):
		return Paused
	case s.Remaining == 0:
		return SoldOut
	default:
		return Open
	}
}

// hasStatus is StatusAt as a condition on approved sales.
func hasStatus(status Status, now time.Time) predicate.Sale {
	unended := sale.And(sale.Active(true), sale.EndsAtGT(now))
	running := sale.And(unended, sale.StartsAtLTE(now))
	paused := sale.Or(sale.Paused(true), sale.MerchantSuspended(true))
	switch status {
	case Ended:
		return sale.Not(unended)
	case Upcoming:
		return sale.And(unended, sale.StartsAtGT(now))
	case Paused:
		return sale.And(running, paused)
	case SoldOut:
		return sale.And(running, sale.Not(paused), sale.Remaining(0))
	default:
		return sale.And(running, sale.Not(paused), sale.RemainingGT(0))
	}
}

// Countdown returns the time to the start of an upcoming sale, and otherwise to its end.
func Countdown(s *ent.Sale, now time.Time) time.Duration {
	switch StatusAt(s, now) {
	case Upcoming:
		return max(s.StartsAt.Sub(now), 0)
	case Ended:
		return 0
	default:
		return s.EndsAt.Sub(now)
	}
}

// Refusal returns why a sale of this status issues no path, and nothing if it is Open.
func (s Status) Refusal() fault.Code {
	switch s {
	case Open:
		return ""
	case Upcoming:
		return fault.NotStarted
	default:
		return fault.Code(s)
	}
}
