package fanout

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/internal/stock/rules"
)

// pace keeps a crowd that watches a sale's counts from taking the cores from those who buy and pay.
type pace struct {
	// each is the time that a listener adds to the rest between two wakes.
	each time.Duration
	// told is the sale at the last wake, and toldAt its time.
	told   *ent.Sale
	toldAt time.Time
	// pending says that a timer will wake the listeners for a change that was held back.
	pending bool
}

// wakePaced wakes the paced listeners now if they have rested or what is on offer has changed, and otherwise after their rest.
func (r *reader) wakePaced() {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, current := r.topics[ofPacedSale][uuid.Nil], r.sales.Known(r.sale)
	if t == nil {
		return
	}
	rest := time.Until(t.toldAt.Add(time.Duration(t.listeners) * t.each))
	switch {
	case rest <= 0 || !sameOffer(t.told, current):
		t.told, t.toldAt = current, time.Now()
		t.wake()
	case !t.pending:
		t.pending = true
		time.AfterFunc(rest, func() {
			r.mu.Lock()
			t.pending = false
			r.mu.Unlock()
			r.wakePaced()
		})
	}
}

// sameOffer reports whether two versions of a sale agree on what can be bought, and when.
func sameOffer(a, b *ent.Sale) bool {
	return a != nil && b != nil && a.Review == b.Review && rules.IsPaused(a) == rules.IsPaused(b) &&
		a.StartsAt.Equal(b.StartsAt) && a.EndsAt.Equal(b.EndsAt) && (a.DrawnAt == nil) == (b.DrawnAt == nil) &&
		(a.Remaining == 0) == (b.Remaining == 0) &&
		slices.EqualFunc(a.Variants, b.Variants, func(x, y column.SaleVariant) bool { return (x.Remaining == 0) == (y.Remaining == 0) })
}
