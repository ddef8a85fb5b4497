package rehearsal

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"

	"seckill/internal/account"
	"seckill/internal/account/idp/issuer"
	"seckill/internal/apiclient"
)

// logIn has the server make the buyers, each at their first loginWithToken.
func (r Runner) logIn(ctx context.Context, plan Plan, id uuid.UUID) (buyers []account.Tokens, seen tally, timing *Wave, err error) {
	provider := issuer.New(account.RehearsalIssuer(id))
	permit, err := r.Accounts.RehearsalPermit(id, provider.PublicKey())
	if err != nil {
		return nil, seen, nil, err
	}
	// Signing is the provider's work, so it comes before the clock starts.
	tokens := make([]string, plan.Buyers)
	for i := range tokens {
		number := strconv.Itoa(i)
		if tokens[i], err = provider.Token(number, map[string]any{"aud": provider.Name, "name": "Buyer " + number}); err != nil {
			return nil, seen, nil, err
		}
		if ctx.Err() != nil {
			return nil, seen, nil, context.Cause(ctx)
		}
	}

	start := time.Now()
	buyers = make([]account.Tokens, plan.Buyers)
	seen, err = eachBuyer(ctx, plan, func(ctx context.Context, l *connection, i int) error {
		session, err := call(ctx, l, stepLogin, l.endpoint.LoginWithToken(permit+tokens[i]), apiclient.ReadLogin)
		buyers[i] = account.Tokens{Access: session.AccessToken, Refresh: session.RefreshToken}
		return err
	})
	if err != nil {
		return nil, seen, nil, fmt.Errorf("log in at %s: %w", plan.Endpoint, err)
	}
	return buyers, seen, new(waveSince(start, plan.Buyers)), nil
}
