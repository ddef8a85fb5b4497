package sim

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing/cryptotest"
	"time"

	"seckill/internal/account/idp/issuer"
	"seckill/internal/platform/step"
	"seckill/test/stripetest"
	"seckill/test/testenv"
	"seckill/test/testenv/inprocess"
)

const (
	shopAddress = "shop.test:80"
	// workerSlowness lets calls in between a worker's look at what is due and its change.
	workerSlowness = 20 * time.Millisecond
)

var panicked = regexp.MustCompile(`(?im)^.*panic.*$`)

// instance is one run of `seckill serve`, and the hooks that it runs under.
type instance struct {
	*inprocess.Instance
	scheduler *scheduler
	log       testenv.Output
	// conns are those of the calls that it has been sent.
	conns []net.Conn
	// cutOff fails each of its transactions. An instance that has crashed stays cut off, and so changes nothing more.
	cutOff atomic.Bool
}

type taskKey struct{}

func (in *instance) Task(ctx context.Context) context.Context {
	return context.WithValue(ctx, taskKey{}, in.scheduler.newTask(workerSlowness))
}

func (in *instance) Before(ctx context.Context, kind step.Kind) error {
	t := ctx.Value(taskKey{}).(*task)
	if local, isCall := ctx.Value(http.LocalAddrContextKey).(endpoint); isCall {
		t = local.task
	}
	in.scheduler.before(t, kind)
	if in.cutOff.Load() {
		return driver.ErrBadConn
	}
	// Left to the program, a select would choose by chance between the lock and the ended context.
	return ctx.Err()
}

func (d *day) settings() inprocess.Settings {
	settings := inprocess.Settings{
		"SECKILL_DATABASE_URL=" + d.database, "SECKILL_WEB=false", "SECKILL_PUBLIC_URL=http://" + shopAddress,
		"SECKILL_BUYER_RATE=0", "SECKILL_KEY_RATE=0", "SECKILL_IP_RATE=0",
		"SECKILL_STRIPE_URL=" + d.stripe.URL, "SECKILL_STRIPE_KEY=" + d.stripeKey, "SECKILL_STRIPE_WEBHOOK_SECRET=" + stripetest.WebhookSecret,
		"SECKILL_OIDC_ISSUER=" + d.issuer.Name, "SECKILL_OIDC_AUDIENCE=" + issuer.Audience,
		"SECKILL_PHONE_CODE_URL=" + endpointsURL + "/sms", "SECKILL_PHONE_CODE_SECRET=" + smsSecret,
	}
	if d.relay != nil {
		settings = append(settings, "SECKILL_BEACON_URL="+endpointsURL+"/"+d.history.Chain)
	}
	return settings
}

func (a *actor) startInstance() {
	// An instance that is stopping takes no turns between its last steps, so how much randomness it used is not fixed.
	cryptotest.SetGlobalRandom(a.t, a.random.Uint64())
	in := &instance{scheduler: a.scheduler}
	served, err := a.settings().Serve(in.Task(step.With(context.Background(), in)), a.network.listen(shopAddress), &in.log)
	a.pause(0)
	if err != nil {
		a.must(fmt.Errorf("%w\n%s", err, &in.log))
	}
	in.Instance, a.instance = served, in
}

// stopInstance ends the instance as a kill would: its callers are cut off, and it commits nothing more.
func (a *actor) stopInstance() {
	in := a.instance
	a.instance = nil
	in.cutOff.Store(true)
	for _, conn := range in.conns {
		_ = conn.Close()
		a.pause(0)
	}
	status := in.Stop()
	// net/http waits for its connections at intervals that it draws by chance.
	a.pause(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	if complaint := panicked.FindString(in.log.String()); complaint != "" || status != 0 {
		a.history.Crashes = append(a.history.Crashes, cmp.Or(complaint, in.log.String()))
	}
}

// audit runs `seckill audit`, and keeps its first complaint.
func (a *actor) audit(flags ...string) {
	_, err := a.settings().Run(context.Background(), "", append([]string{"audit"}, flags...)...)
	a.pause(0)
	if err != nil && a.history.Audit == "" {
		a.history.Audit = fmt.Sprintf("at %v, %v", a.now(), err)
	}
}
