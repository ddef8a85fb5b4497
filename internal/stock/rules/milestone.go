package rules

import (
	"time"

	"seckill/ent"
	"seckill/ent/milestone"
	"seckill/ent/sale"
)

// Milestones returns what the merchant's feed is told of a change to a sale. A sale has ENDED
// once it is settled, as only then has every queued purchase its outcome and every place its last status.
func Milestones(before, after *ent.Sale, now time.Time) (reached []milestone.Kind) {
	if after.Review != sale.ReviewApproved || after.Rehearsal != nil {
		return nil
	}
	if before.Review != sale.ReviewApproved {
		return []milestone.Kind{milestone.KindApproved}
	}
	// A window that closes now is an early end.
	if (!before.StartsAt.Equal(after.StartsAt) || !before.EndsAt.Equal(after.EndsAt)) && after.EndsAt.After(now) {
		reached = append(reached, milestone.KindMoved)
	}
	if before.DrawnAt == nil && after.DrawnAt != nil {
		reached = append(reached, milestone.KindDrawn)
	}
	if before.SoldOutAt == nil && after.SoldOutAt != nil {
		reached = append(reached, milestone.KindSoldOut)
	}
	if before.Active && !after.Active {
		reached = append(reached, milestone.KindEnded)
	}
	return reached
}
