// Package limit says how often a caller may call, and how many calls an
// instance works on at once. Redis shares the counts between instances, but
// nothing depends on it: each instance also keeps its own, and goes by those
// while Redis is away.
package limit

import (
	"context"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
)

const (
	// MaxRate is the highest rate that can be set, in calls a second.
	MaxRate = 1_000_000
	// burstSeconds is how many seconds' worth of calls may come at once.
	burstSeconds = 5
	// callsOnTrust is more than buying takes, so that a crowd costs no Redis command.
	callsOnTrust = 8
	// passwordShare is how many times rarer than other calls an address's logins must be, as each costs a hash.
	passwordShare = 100

	// A picture's answer can be guessed once in ninety tries, so tries must be slow.
	challengeBurst = 10
	challengeEvery = 3 * time.Second
)

// Limits are the rate limits of an instance. Their only error is RATE_LIMITED.
type Limits struct {
	buyers, addresses, passwords, challenges *limiter
	ownGuesses, commonGuesses                *limiter
	keys                                     *limiter
	guessKey                                 *sign.Key
}

// New returns limits of so many calls a second. A rate of 0 switches its limits off. Redis may be nil.
func New(redis *store.Redis, secret string, buyerRate, addressRate int) *Limits {
	l := &Limits{
		guessKey: sign.NewKey(secret, "password guesses"),
		ownGuesses: newLimiter(redis, rule{
			name: "own-guesses", every: ownGuessEvery, burst: ownGuesses, message: tooManyGuesses,
		}),
		commonGuesses: newLimiter(redis, rule{
			name: "common-guesses", every: commonGuessEvery, burst: commonGuesses, message: tooManyGuesses,
		}),
	}
	if buyerRate > 0 {
		l.buyers = newLimiter(redis, rule{
			name: "buyer", every: time.Second / time.Duration(buyerRate), burst: burstSeconds * buyerRate, onTrust: callsOnTrust,
			callers: manyCallers, message: "Your account is calling too often.",
		})
		l.challenges = newLimiter(redis, rule{
			name: "challenges", every: challengeEvery, burst: challengeBurst,
			message: "You have asked for too many captchas.",
		})
	}
	if addressRate > 0 {
		every := time.Second / time.Duration(addressRate)
		l.addresses = newLimiter(redis, rule{
			name: "address", every: every, burst: burstSeconds * addressRate, onTrust: max(callsOnTrust, addressRate/20),
			message: "Too many calls without a session come from your address.",
		})
		l.passwords = newLimiter(redis, rule{
			name: "passwords", every: passwordShare * every, burst: addressRate,
			message: "Too many logins and registrations come from your address.",
		})
	}
	return l
}

// Buyer counts the root fields of a signed-in user's call.
func (l *Limits) Buyer(ctx context.Context, user uuid.UUID, fields int) error {
	return l.buyers.take(ctx, key(user), fields)
}

// Address counts the root fields of a call without a session.
func (l *Limits) Address(ctx context.Context, address netip.Addr, fields int) error {
	return l.addresses.take(ctx, address.As16(), fields)
}

// AddressUnlessUndone is Address for a call that counts only if it turns out badly. Otherwise call undo.
func (l *Limits) AddressUnlessUndone(ctx context.Context, address netip.Addr) (undo func(), err error) {
	return l.addresses.reserve(ctx, address.As16())
}

// Challenge counts a request for a captcha. Call undo if none was made.
func (l *Limits) Challenge(ctx context.Context, user uuid.UUID) (undo func(), err error) {
	return l.challenges.reserve(ctx, key(user))
}

// Password counts a login or a registration. Call undo if the server was too busy to consider it.
func (l *Limits) Password(ctx context.Context, address netip.Addr) (undo func(), err error) {
	return l.passwords.reserve(ctx, address.As16())
}
