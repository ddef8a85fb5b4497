package identity

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

const (
	// signLife is for how long Redis keeps the sign of an instance that is serving.
	signLife = 3 * WatchEvery
	// signsOfOther is how many new signs without an answer to the roll call show that their writers serve another database.
	signsOfOther = 3
	// providerPatience bounds how long a silent provider holds up a start.
	providerPatience = 5 * time.Second
	// recheckEvery is how often an instance asks again where it has found evidence, or the provider was silent.
	recheckEvery = time.Minute
)

// ErrMustStop marks the reason for which an instance is no longer part of its shop.
var ErrMustStop = errors.New("this instance must stop")

var errOtherHistory = errors.New("instances that serve another database are using this Redis as the same shop, so this database is a copy. " +
	"Run `seckill adopt copy --cloned` on it. If it is to replace theirs, stop them and run `seckill adopt restore`")

// Instance is a server's part in its shop.
type Instance struct {
	*Shop
	Redis *store.Redis
	// LostPayment returns the reference of a payment of the shop's that the provider has and the database lacks, if there is one.
	LostPayment func(ctx context.Context, since time.Time) (string, error)
	Log         *slog.Logger

	// askRedis and askProvider are when to do so again. They are zero once there has been an answer, and no evidence.
	askRedis, askProvider time.Time
	lost                  error
}

// Start asks Redis and the provider, and refuses the start on their evidence unless another instance is serving this database.
func (in *Instance) Start(ctx context.Context) error {
	if err := in.checkRedis(ctx); errors.Is(err, errOtherHistory) {
		return fault.Setting("redis-url", err)
	} else if err != nil {
		return err
	}
	if in.checkProvider(ctx); in.lost != nil {
		if served, err := isServed(ctx, in.db); !served {
			return fault.Setting("database-url", cmp.Or(err, in.lost))
		}
	}
	if err := in.db.FinishUpgradeIfAlone(ctx); err != nil {
		return fault.Setting("database-url", err)
	}
	in.leaveSign(ctx)
	return nil
}

// checkRedis keeps the instance off Redis until that has answered, and has shown no other history.
func (in *Instance) checkRedis(ctx context.Context) error {
	if in.Redis == nil {
		return nil
	}
	in.Redis.Withhold(true)
	other, err := in.findOtherHistory(ctx)
	switch in.askRedis = time.Now(); {
	case store.IsRedisDown(err):
		return nil
	case err != nil:
		return err
	case other:
		in.askRedis = time.Now().Add(recheckEvery)
		return errOtherHistory
	}
	in.askRedis = time.Time{}
	in.Redis.Withhold(false)
	return nil
}

// findOtherHistory watches the signs in Redis during a roll call. An instance leaves one only after it has read its database and answered.
func (in *Instance) findOtherHistory(ctx context.Context) (bool, error) {
	listening, err := in.Redis.MayHaveListeners(ctx)
	if !listening {
		return false, err
	}
	sign, err := in.Redis.ServingSign(ctx)
	if err != nil {
		return false, err
	}
	if sign == "" {
		return in.findOlderHistory(ctx)
	}
	signs, lastSign := 0, time.Now()
	served, callErr := callRoll(ctx, in.db, func(waited time.Duration) bool {
		var latest string
		if latest, err = in.Redis.ServingSign(ctx); latest != sign && latest != "" {
			sign, signs, lastSign = latest, signs+1, time.Now()
		}
		return err != nil || time.Since(lastSign) > signLife || (signs >= signsOfOther && waited > callPatience)
	})
	if served {
		return false, nil
	}
	return time.Since(lastSign) <= signLife, cmp.Or(callErr, err)
}

// findOlderHistory is for instances of release 2, which leave no signs. They listen to Redis, and keep connections to their database.
func (in *Instance) findOlderHistory(ctx context.Context) (bool, error) {
	// An instance that has served has listened itself.
	if !in.db.HasOlderInstances() || !in.askRedis.IsZero() {
		return false, nil
	}
	for began := time.Now(); ; time.Sleep(WatchEvery) {
		listeners, err := in.Redis.Listeners(ctx)
		if listeners == 0 {
			return false, err
		}
		if others, err := in.db.OtherConnections(ctx); others.Any || err != nil {
			return false, err
		}
		if time.Since(began) > callPatience {
			return true, nil
		}
	}
}

func (in *Instance) leaveSign(ctx context.Context) {
	if in.askRedis.IsZero() && in.db.WriteFailure() == nil {
		// Redis reports its own outage.
		_ = in.Redis.LeaveServingSign(ctx, rand.Text(), signLife)
	}
}

func (in *Instance) checkProvider(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, providerPatience)
	defer cancel()
	since, err := lastActivity(ctx, in.db)
	var reference string
	if err == nil {
		reference, err = in.LostPayment(ctx, since.Add(-recoverMargin))
	}
	switch in.askProvider = time.Now().Add(recheckEvery); {
	case reference != "":
		in.lost = fmt.Errorf("the provider has taken a payment for this shop (%s) that this database lacks, so it is a backup, "+
			"a copy or a standby that lagged. %s --cloned`", reference, whatIsIt)
	case err == nil && in.lost == nil:
		in.askProvider = time.Time{}
	}
}

// Watch answers roll calls and follows an upgrade. Its error wraps ErrMustStop if the database has been replaced or adopted.
func (in *Instance) Watch(ctx context.Context) error {
	stored, err := in.db.Settings(ctx)
	if err != nil {
		return err
	}
	for name, value := range in.pins {
		if stored[name] != value {
			return fmt.Errorf("%w: `seckill adopt` has changed the shop while it ran; start it again with the shop's settings", ErrMustStop)
		}
	}
	// An open SQLite file stays the same one, whatever happens to its path.
	if in.db.Postgres {
		err = checkHome(ctx, in.db, stored)
	}
	if err == nil {
		err = in.db.FollowUpgrade(ctx, stored)
	}
	if _, other := errors.AsType[otherDatabaseError](err); other || errors.Is(err, store.ErrOutdated) {
		return fmt.Errorf("%w: %w", ErrMustStop, err)
	}
	if answerErr := answerRoll(ctx, in.db, stored); answerErr != nil {
		return cmp.Or(err, answerErr)
	}
	if !in.askRedis.IsZero() && time.Now().After(in.askRedis) {
		if err = in.checkRedis(ctx); errors.Is(err, errOtherHistory) {
			in.Log.Error("selling without Redis", "why", err)
		}
	}
	in.leaveSign(ctx)
	return err
}

// WatchProvider asks a provider that was silent at the start. It fails for as long as the instance sells on without some payment.
func (in *Instance) WatchProvider(ctx context.Context) error {
	if in.lost == nil && !in.askProvider.IsZero() && time.Now().After(in.askProvider) {
		in.checkProvider(ctx)
	}
	return in.lost
}
