// Package purchase takes a buyer through a path, a try at the gate, and
// an outcome from the ledger, which has the last word.
package purchase

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/sale"
	"seckill/internal/catalog"
	"seckill/internal/entry"
	"seckill/internal/platform/access"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/cache"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/metrics"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
	"seckill/internal/stock/fanout"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
	"seckill/internal/stock/recorder"
	"seckill/internal/stock/rules"
)

// Service sells.
type Service struct {
	sales    *live.SaleCache
	gate     *gate.Gate
	recorder *recorder.Recorder
	fanout   *fanout.Fanout
	entry    *entry.Service

	pathKey, idKey *sign.Key
	// Both go by sale, so that a quiet one does not wait behind a crowd.
	admissions batch.Group[uuid.UUID, gate.Entry, admission]
	outcomes   batch.Group[uuid.UUID, uuid.UUID, rules.Outcome]

	// awaited says since when each purchase has been asked about in vain, without the gate.
	awaited cache.Cache[uuid.UUID, time.Time]

	waitingCalls atomic.Int32
	waitsEnded   chan struct{}
	endWaits     func()
}

// New returns the service.
func New(sales *live.SaleCache, gates *gate.Gate, l *ledger.Ledger, records *recorder.Recorder,
	listeners *fanout.Fanout, entries *entry.Service, secret string,
) *Service {
	s := &Service{
		sales: sales, gate: gates, recorder: records, fanout: listeners, entry: entries,
		pathKey: sign.NewKey(secret, "path"), idKey: sign.NewKey(secret, "purchase id"),
		waitsEnded: make(chan struct{}), awaited: newAwaited(),
	}
	s.endWaits = sync.OnceFunc(func() { close(s.waitsEnded) })
	s.admissions.Size, s.admissions.Run = rules.MaxBatch, s.admitBatch
	s.outcomes.Size = rules.MaxBatch
	s.outcomes.Run = func(ctx context.Context, _ uuid.UUID, ids []uuid.UUID) ([]rules.Outcome, error) {
		return l.Outcomes(ctx, ids)
	}
	return s
}

// Purchase is QUEUED while it has neither an order nor a refusal.
type Purchase struct {
	ID      string
	Sale    uuid.UUID
	Order   *ent.Order
	Refusal *fault.Error
}

// Final reports whether the purchase is ORDERED or REFUSED.
func (p Purchase) Final() bool { return p.Order != nil || p.Refusal != nil }

// RequestPath issues a path into an open sale.
func (s *Service) RequestPath(ctx context.Context, saleID uuid.UUID, request entry.Request) (Path, error) {
	found, err := s.entry.Sale(ctx, saleID)
	if err != nil {
		return Path{}, err
	}
	request.Via = sale.AdmissionFirstCome
	entrant, err := s.entry.Check(ctx, found, request)
	if err != nil {
		return Path{}, err
	}
	return s.issuePath(saleID, entrant), nil
}

// Request is a call of purchase.
type Request struct {
	Sale     uuid.UUID
	Path     string
	Variant  uuid.UUID
	Quantity int
	Channel  order.Channel
	Wait     Wait
}

// Buy turns a path into a purchase. A replay is answered before any refusal,
// so that a winner who retries is never told "sold out".
func (s *Service) Buy(ctx context.Context, caller access.Caller, request Request) (Purchase, error) {
	t, person, err := s.openPath(request.Path, request.Sale, caller.User)
	if err != nil {
		return Purchase{}, err
	}
	found, err := s.entry.Sale(ctx, t.sale)
	if err != nil {
		return Purchase{}, err
	}
	now := s.sales.Now()
	attempt := rules.Attempt{ID: t.nonce, Buyer: t.buyer, Person: person, Variant: request.Variant, Quantity: request.Quantity, Channel: request.Channel}
	refusal := refusalBeforeGate(t, found, request, now)
	if refusal != nil {
		attempt.Refuse = refusal.Code
	}
	var waiter fanout.Waiter
	waits := request.Wait.For > 0 && request.Wait.valid() && s.gate.Enabled()
	if waits {
		// Before the gate is asked, as the outcome can be here sooner than the gate's answer.
		waiter = s.fanout.Await(t.sale, t.nonce)
		defer waiter.Leave()
	}

	verdict, err := s.admit(ctx, t.sale, attempt)
	if err == nil && verdict != gate.Cold {
		metrics.Gate.Purchases.Inc()
	}
	switch {
	case verdict.InQueue() && !waits:
		return s.purchase(t, rules.Outcome{}), nil
	case verdict.InQueue():
		if verdict == gate.Waiting {
			waiter.CatchUp()
		}
		return s.purchase(t, s.await(ctx, t, waiter, request.Wait)), nil
	case verdict == gate.Decided:
		return s.result(ctx, t)
	case verdict == gate.Cold, store.IsRedisDown(err), errors.Is(err, gate.ErrCorrupt):
		attempt.Queued = s.mayBeQueued(ctx, t, attempt, err)
	case err != nil:
		return Purchase{}, err
	default:
		return Purchase{}, cmp.Or(refusal, rules.Explain(verdict.Refusal()))
	}

	if s.gate.Enabled() && store.IsRedisDown(err) && attempt.Refuse == "" {
		if err := s.sales.WarnOfBypass(ctx); err != nil {
			return Purchase{}, err
		}
	}
	metrics.Fallback.Purchases.Inc()
	outcome, err := s.recorder.RecordNow(ctx, t.sale, attempt)
	if err != nil {
		return Purchase{}, err
	}
	if !outcome.Final {
		return Purchase{}, cmp.Or(refusal, rules.Explain(outcome.Refusal))
	}
	return s.purchase(t, outcome), nil
}

// mayBeQueued reports whether a purchase could be in a queue that is out of
// reach: put there by a script whose reply was lost, or by a call before the outage.
func (s *Service) mayBeQueued(ctx context.Context, t purchaseKey, attempt rules.Attempt, gateErr error) bool {
	if !store.IsRedisDown(gateErr) || attempt.Refuse == fault.InvalidInput {
		return false
	}
	lostReply := attempt.Refuse == "" && errors.Is(gateErr, store.ErrRedisFailed)
	return lostReply || !s.gate.DownFor(ctx, t.sale, s.sales.Now().Sub(t.issuedAt()))
}

// refusalBeforeGate returns the reason, if any, not to let a new purchase try for stock.
func refusalBeforeGate(t purchaseKey, s *ent.Sale, request Request, now time.Time) *fault.Error {
	switch status, variantErr := catalog.StatusAt(s, now), rules.CheckVariant(s, "variantId", request.Variant); {
	case !request.Wait.valid():
		return errWait
	case request.Quantity < 1 || request.Quantity > rules.MaxQuantity:
		return rules.Explain(fault.InvalidInput)
	case variantErr != nil:
		return variantErr
	case status != catalog.Open && status != catalog.SoldOut:
		return entry.Explain(status.Refusal(), s, now)
	case !now.Before(t.expiresAt()):
		return rules.Explain(fault.PathExpired)
	default:
		return nil
	}
}

// admit offers an attempt to the gate. Of one that is already refused, it only asks whether it was seen.
func (s *Service) admit(ctx context.Context, saleID uuid.UUID, attempt rules.Attempt) (gate.Verdict, error) {
	if !s.gate.Enabled() {
		return 0, store.ErrRedisOff
	}
	offered := gate.Entry{ID: attempt.ID, Buyer: attempt.Buyer, Channel: attempt.Channel}
	if attempt.Refuse == "" {
		offered.Quantity, offered.Variant, offered.Person = attempt.Quantity, attempt.Variant, attempt.Person
	}
	answer, err := s.admissions.Do(ctx, saleID, offered)
	if err != nil || !answer.doubtful {
		return answer.verdict, err
	}
	outcome, err := s.outcomes.Do(ctx, saleID, attempt.ID)
	if outcome.Final {
		return gate.Decided, nil
	}
	return answer.verdict, err
}

// admission is the gate's verdict. A refusal is doubtful if the gate may be an old
// copy or bypassed, and so not know that the purchase has won. The ledger is then asked.
type admission struct {
	verdict  gate.Verdict
	doubtful bool
}

func (s *Service) admitBatch(ctx context.Context, saleID uuid.UUID, entries []gate.Entry) ([]admission, error) {
	found, err := s.entry.Sale(ctx, saleID)
	if err != nil {
		return nil, err
	}
	verdicts, version, err := s.gate.Admit(ctx, found, entries)
	// In this order, so that the version is from the poll that it relies on or from later.
	mayBeOld := !s.sales.TrustsGates() || version < s.sales.Newest(found).Version
	admissions, queued := make([]admission, len(verdicts)), false
	for i, verdict := range verdicts {
		if verdict == gate.LimitReached && entries[i].Person != uuid.Nil && found.PersonsErased {
			// Sync cannot lower the count of a person whom no order names any more.
			verdict = gate.Cold
		}
		admissions[i] = admission{verdict, mayBeOld && verdict.Refuses()}
		// The sweep sees to a mere question about an active sale, but passes over settled ones.
		queued = queued || (verdict.InQueue() && (entries[i].Quantity > 0 || !found.Active))
	}
	if queued {
		s.recorder.Wake(saleID)
	}
	return admissions, err
}

func (s *Service) purchase(t purchaseKey, outcome rules.Outcome) Purchase {
	p := Purchase{ID: s.purchaseID(t), Sale: t.sale, Order: outcome.Order}
	if outcome.Refusal != "" {
		p.Refusal = rules.Explain(outcome.Refusal)
	}
	return p
}
