package rules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/internal/platform/fault"
)

func minute(n int) time.Time { return noon.Add(time.Duration(n) * time.Minute) }

// application begins a change to a pending sale from minute 10 to minute 70.
func application(passUntil int, admission sale.Admission) *Change {
	c := openSale(1, 0)
	c.Sale.Review, c.Sale.Active, c.Review.HasPassSecret = sale.ReviewPending, false, true
	terms := TermsOf(c.Sale)
	terms.StartsAt, terms.EndsAt, terms.Admission = minute(10), minute(70), admission
	terms.SetPassUntil(new(minute(passUntil)))
	terms.ApplyTo(c.Sale)
	return c
}

func TestWhatAPassUntilMeantSurvivesEveryMove(t *testing.T) {
	windows := [][2]int{{10, 15}, {10, 20}, {10, 70}, {100, 105}, {100, 300}, {10, 70}}
	moves := map[string]func(start, end time.Time) SaleChange{
		"approved": func(start, end time.Time) SaleChange { return Reschedule(start, end, Server) },
		"pending": func(start, end time.Time) SaleChange {
			return EditTerms(Server, func(terms *Terms, _ *ent.Goods) error { terms.Move(start, end); return nil })
		},
	}
	for review, move := range moves {
		early, members := application(20, sale.AdmissionFirstCome), application(70, sale.AdmissionFirstCome)
		for _, c := range []*Change{early, members} {
			if review == "approved" {
				require.NoError(t, Approve(nil, Server, nil).Apply(c))
			}
		}
		for _, window := range windows {
			for _, c := range []*Change{early, members} {
				require.NoError(t, move(minute(window[0]), minute(window[1])).Apply(c))
			}
			assert.Equal(t, minute(window[0]+10), *early.Sale.PassUntil, review, window)
			assert.False(t, IsMembersOnly(early.Sale), review, window)
			assert.Equal(t, minute(window[1]), *members.Sale.PassUntil, review, window)
			assert.True(t, IsMembersOnly(members.Sale), review, window)
		}
	}
}

func TestSendingPassUntilAgainChangesItsMeaningOnlyWhereItNamesTheEnd(t *testing.T) {
	for end, membersOnly := range map[int]bool{15: false, 20: true} {
		c := application(20, sale.AdmissionFirstCome)
		require.NoError(t, EditTerms(Server, func(terms *Terms, _ *ent.Goods) error { terms.Move(minute(10), minute(end)); return nil }).Apply(c))

		err := EditTerms(Server, func(terms *Terms, _ *ent.Goods) error { terms.SetPassUntil(new(minute(20))); return nil }).Apply(c)

		assert.Equal(t, membersOnly, IsMembersOnly(c.Sale))
		assert.Equal(t, membersOnly, err == nil, "only a new meaning is a change")
	}
}

func TestApprovalRefusesPassesThatNobodyCouldHaveOrWouldNeed(t *testing.T) {
	for _, c := range []struct {
		passUntil int
		admission sale.Admission
		secret    bool
		reason    string
	}{
		{70, sale.AdmissionFirstCome, false, "NO_PASS_SECRET"},
		{20, sale.AdmissionFirstCome, false, "NO_PASS_SECRET"},
		{5, sale.AdmissionFirstCome, true, "NO_EARLY_ACCESS"},
		{10, sale.AdmissionFirstCome, true, "NO_EARLY_ACCESS"},
		{11, sale.AdmissionFirstCome, true, ""},
		{5, sale.AdmissionLine, true, ""},
	} {
		change := application(c.passUntil, c.admission)
		change.Review.HasPassSecret = c.secret
		change.Review.Chain = func() (column.Chain, error) { return column.Chain{}, nil }
		reason := ""
		if err := Approve(nil, Server, nil).Apply(change); err != nil {
			reason = fault.As(err).Reason
		}
		assert.Equal(t, c.reason, reason, c)
	}
}
