package rules

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"seckill/ent"
	"seckill/ent/milestone"
	"seckill/ent/sale"
)

func TestAChangeToASaleReachesItsMilestones(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		change func(before, after *ent.Sale)
		want   []milestone.Kind
	}{
		"a purchase":        {func(_, s *ent.Sale) { s.Remaining-- }, nil},
		"an approval":       {func(s, _ *ent.Sale) { s.Review, s.Active = sale.ReviewPending, false }, []milestone.Kind{"APPROVED"}},
		"an edit in review": {func(b, s *ent.Sale) { b.Review, s.Review, s.StartsAt = sale.ReviewPending, sale.ReviewPending, now }, nil},
		"a new start":       {func(_, s *ent.Sale) { s.StartsAt = now }, []milestone.Kind{"MOVED"}},
		"a new end":         {func(_, s *ent.Sale) { s.EndsAt = now.Add(time.Minute) }, []milestone.Kind{"MOVED"}},
		"an early end":      {func(_, s *ent.Sale) { s.EndsAt = now }, nil},
		"the draw":          {func(_, s *ent.Sale) { s.DrawnAt = &now }, []milestone.Kind{"DRAWN"}},
		"the last unit":     {func(_, s *ent.Sale) { s.SoldOutAt = &now }, []milestone.Kind{"SOLD_OUT"}},
		"a freed unit":      {func(b, s *ent.Sale) { b.SoldOutAt, s.SoldOutAt, b.DrawnAt, s.DrawnAt = &now, &now, &now, &now }, nil},
		"settlement":        {func(_, s *ent.Sale) { s.Active = false }, []milestone.Kind{"ENDED"}},
		"a rehearsal":       {func(_, s *ent.Sale) { s.Active, s.Rehearsal = false, new(uuid.New()) }, nil},
	} {
		before := ent.Sale{Review: sale.ReviewApproved, Active: true, Remaining: 2, EndsAt: now.Add(time.Hour)}
		after := before
		c.change(&before, &after)
		assert.Equal(t, c.want, Milestones(&before, &after, now), name)
	}
}
