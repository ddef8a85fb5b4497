package rehearsal

import (
	"context"
	"fmt"
	"time"

	"seckill/internal/account"
	"seckill/internal/apiclient"
)

// Wave is how fast the whole crowd got through a step before the sale.
type Wave struct {
	Seconds   float64 `json:"seconds"`
	PerSecond float64 `json:"perSecond"`
}

func waveSince(start time.Time, buyers int) Wave {
	seconds := time.Since(start).Seconds()
	return Wave{Seconds: seconds, PerSecond: float64(buyers) / seconds}
}

// arrive has each buyer open the sale's page as the storefront does, and returns their renewed access tokens.
//
// The storefront sends no token with the renewal or the public query. A rehearsal comes from one address,
// whose limit would then be all that it measured, so these calls carry one and count against their buyers.
func arrive(ctx context.Context, plan Plan, saleID string, buyers []account.Tokens) (access []string, seen tally, timing Wave, err error) {
	page, start := plan.Endpoint.SalePage(saleID), time.Now()
	access = make([]string, len(buyers))
	seen, err = eachBuyer(ctx, plan, func(ctx context.Context, l *connection, i int) error {
		session, err := call(ctx, l, stepRefresh, l.endpoint.Refresh(buyers[i].Refresh).As(buyers[i].Access), apiclient.ReadSession)
		if err != nil {
			return err
		}
		access[i] = session.AccessToken
		sale, err := call(ctx, l, stepSale, page.As(access[i]), apiclient.ReadSale)
		if err != nil {
			return err
		}
		if sale.ID != saleID || sale.Remaining != plan.Stock {
			return fmt.Errorf("the page of sale %s, which has %d units, shows %d of sale %q", saleID, plan.Stock, sale.Remaining, sale.ID)
		}
		standing, err := call(ctx, l, stepViewer, l.endpoint.Look(access[i], saleID), apiclient.ReadStanding)
		if want := (apiclient.Standing{UserID: session.User.ID, Allowance: 1}); err == nil && standing != want {
			return fmt.Errorf("a buyer with nothing in the sale was shown %+v instead of %+v", standing, want)
		}
		return err
	})
	if err != nil {
		return nil, seen, timing, fmt.Errorf("open the sale's page at %s: %w", plan.Endpoint, err)
	}
	return access, seen, waveSince(start, len(buyers)), nil
}
