// Package gate filters a crowd in Redis, so that the ledger sees about as many
// purchases as there are units. The ledger has the last word: a gate that is
// too generous is harmless, and one that is lost is built again.
//
// A sale's gate is one hash, so it is lost whole or not at all:
//
//	version, remaining   the ledger's, as last copied
//	revision             the sale's at that time, which tells this history of it from others
//	ready                1 once everything up to version is copied
//	queued               the units in the queue; remaining - queued are free
//	head, tail           the queue's first place and next free place
//	recorder             who last took entries from the queue
//	claimed, claimed_at  the last head that was claimed, and when by Redis's clock
//	R<variant>, U<variant>  remaining and queued of one variant
//	Q<place>             an entry, as entry.go writes it
//	P<purchase>          its place, or "decided"
//	H<buyer>, W<buyer>   the units a buyer or a person holds, and has waiting in the queue
package gate

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"seckill/ent"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/ledger"
)

const (
	// ClaimLife is the longest that a dead or frozen recorder keeps the others from a queue.
	ClaimLife = 250 * time.Millisecond
	// keptAfterEnd is how long a gate outlives its sale if no instance drops it.
	keptAfterEnd = time.Hour
)

var (
	//go:embed entry.lua
	entrySource string
	//go:embed admit.lua
	admitSource string
	//go:embed head.lua
	headSource string
	//go:embed apply.lua
	applySource string

	admitScript = redis.NewScript(entrySource + admitSource)
	headScript  = redis.NewScript(headSource)
	applyScript = redis.NewScript(entrySource + applySource)
)

// ErrCorrupt means that a gate holds something that no script wrote.
var ErrCorrupt = errors.New("the gate is unreadable")

// Gate is the gates of all sales. Its other errors are those of store.Do.
type Gate struct {
	redis *store.Redis
}

// New returns the gates in a Redis, which may be nil.
func New(redis *store.Redis) *Gate { return &Gate{redis} }

// Enabled reports whether a Redis is configured.
func (g *Gate) Enabled() bool { return g.redis != nil }

// DownFor reports whether a sale's gate has been out of reach for at least d.
func (g *Gate) DownFor(ctx context.Context, sale uuid.UUID, d time.Duration) bool {
	return !g.Enabled() || g.redis.KeyDownFor(ctx, g.redis.GateKey(sale), d)
}

// Verdict is the gate's answer to a purchase.
type Verdict byte

// The letters are those of admit.lua.
const (
	// Queued: the purchase has joined the queue.
	Queued Verdict = 'Q'
	// Waiting: it was in the queue already, and the ledger may have decided it since.
	Waiting Verdict = 'W'
	// Decided: the ledger has its outcome.
	Decided Verdict = 'D'
	// Cold: the gate cannot say; ask the ledger.
	Cold Verdict = 'C'
	// Unknown answers an entry of quantity 0.
	Unknown        Verdict = 'U'
	LimitReached   Verdict = 'L'
	SoldOut        Verdict = 'S'
	VariantSoldOut Verdict = 'V'
	NotEnoughStock Verdict = 'N'
)

// InQueue reports whether the purchase is in the queue, since now or earlier.
func (v Verdict) InQueue() bool { return v == Queued || v == Waiting }

// Refusal returns the reason for which the gate turned the purchase away, if it did.
func (v Verdict) Refusal() fault.Code { return refusals[v] }

var refusals = map[Verdict]fault.Code{
	LimitReached: fault.LimitReached, SoldOut: fault.SoldOut, VariantSoldOut: fault.VariantSoldOut, NotEnoughStock: fault.NotEnoughStock,
}

// Refuses reports whether the gate turned the purchase away, or does not know it.
func (v Verdict) Refuses() bool { return v == Unknown || v.Refusal() != "" }

// Admit queues the entries for which there is stock and allowance, in one script. It also returns the gate's version.
func (g *Gate) Admit(ctx context.Context, sale *ent.Sale, entries []Entry) ([]Verdict, int64, error) {
	args := append(make([]any, 0, 2+len(entries)), sale.PerBuyerLimit, sale.FreedVersion)
	for _, entry := range entries {
		args = append(args, entry.encode())
	}
	reply, err := run(ctx, g, admitScript, sale.ID, args...)
	if err != nil {
		return nil, 0, err
	}
	text, err := reply.Text()
	if err != nil {
		return nil, 0, err
	}
	// A version that is no number counts as far behind.
	version, _ := strconv.ParseInt(text[len(entries):], 10, 64)
	return []Verdict(text[:len(entries)]), version, nil
}

// revisionText is empty for none, as a missing field is.
func revisionText(revision uuid.UUID) string {
	if revision == uuid.Nil {
		return ""
	}
	return revision.String()
}

// State is how far a gate has followed the ledger. A gate that does not exist is at version 0.
type State struct {
	ledger.Mark
	Ready bool
}

// Head returns the gate's state and up to limit entries from the front of its queue.
func (g *Gate) Head(ctx context.Context, sale uuid.UUID, limit int) (State, []Entry, error) {
	front, err := g.Claim(ctx, sale, limit, "")
	return front.State, front.Entries, err
}

// Front is what a recorder finds at the front of a queue.
type Front struct {
	State
	// Entries are the recorder's to record. There are none while ClaimedFor is positive.
	Entries []Entry
	// ClaimedFor is what is left of another recorder's claim.
	ClaimedFor time.Duration
	// LastRecorder is who last took entries before this call.
	LastRecorder string
}

// Claim is Head for a recorder. Other recorders then get no entries until the
// front moves or ClaimLife passes. A claim only saves work: the ledger decides
// a purchase once, however many bring it.
func (g *Gate) Claim(ctx context.Context, sale uuid.UUID, limit int, recorder string) (Front, error) {
	const entriesAt = 5
	reply, err := run(ctx, g, headScript, sale, limit, recorder, ClaimLife.Milliseconds())
	if err != nil {
		return Front{}, err
	}
	values, err := reply.StringSlice()
	if err != nil {
		return Front{}, err
	}
	version, versionErr := strconv.ParseInt(values[0], 10, 64)
	claimedMs, claimErr := strconv.Atoi(values[3])
	revision, _ := uuid.Parse(values[4])
	if versionErr != nil || claimErr != nil || revisionText(revision) != values[4] {
		return Front{}, ErrCorrupt
	}
	front := Front{
		State: State{ledger.Mark{Version: version, Revision: revision}, values[1] == "1"}, Entries: make([]Entry, len(values)-entriesAt),
		ClaimedFor: time.Duration(claimedMs) * time.Millisecond, LastRecorder: values[2],
	}
	for i, encoded := range values[entriesAt:] {
		if front.Entries[i], err = decode(encoded); err != nil {
			return Front{}, err
		}
	}
	return front, nil
}

// Lag is a gate that needs work. Its queue has the places from Head up to Tail.
type Lag struct {
	Sale       uuid.UUID
	Head, Tail int64
}

// Unsettled returns, from one round trip, the gates within reach that have a queue or differ from their sales.
func (g *Gate) Unsettled(ctx context.Context, sales []*ent.Sale) []Lag {
	replies := store.Each(ctx, g.redis, sales, func(sale *ent.Sale) string { return g.redis.GateKey(sale.ID) },
		func(ctx context.Context, pipe redis.Pipeliner, key string, _ *ent.Sale) *redis.SliceCmd {
			return pipe.HMGet(ctx, key, "version", "ready", "queued", "head", "tail", "revision")
		})
	var unsettled []Lag
	for i, sale := range sales {
		if replies[i] == nil {
			continue
		}
		state := replies[i].Val()
		if len(state) == 0 || state[0] != strconv.FormatInt(sale.Version, 10) || state[1] != "1" || state[2] != "0" ||
			cmp.Or(state[5], any("")) != revisionText(sale.Revision) {
			unsettled = append(unsettled, Lag{sale.ID, numberAt(state, 3), numberAt(state, 4)})
		}
	}
	return unsettled
}

// Holder is a buyer in a sale.
type Holder struct{ Sale, Buyer uuid.UUID }

// Promised returns, for each buyer who has purchases in their sale's queue, those units
// and the ones that they hold. For any other, and for a gate out of reach, it has 0.
func (g *Gate) Promised(ctx context.Context, holders []Holder) []int {
	units := make([]int, len(holders))
	for i, reply := range store.Each(ctx, g.redis, holders, func(h Holder) string { return g.redis.GateKey(h.Sale) },
		func(ctx context.Context, pipe redis.Pipeliner, key string, h Holder) *redis.SliceCmd {
			return pipe.HMGet(ctx, key, "W"+string(h.Buyer[:]), "H"+string(h.Buyer[:]))
		}) {
		if reply != nil && numberAt(reply.Val(), 0) > 0 {
			units[i] = int(numberAt(reply.Val(), 0) + numberAt(reply.Val(), 1))
		}
	}
	return units
}

// ForgetHolder drops the count of what a buyer or a person holds. The gate may then admit too much for them, which the ledger refuses.
func (g *Gate) ForgetHolder(ctx context.Context, sale, holder uuid.UUID) error {
	if !g.Enabled() {
		return nil
	}
	key := g.redis.GateKey(sale)
	return store.Do(ctx, g.redis, key, func(ctx context.Context, client redis.UniversalClient) error {
		return client.HDel(ctx, key, "H"+string(holder[:])).Err()
	})
}

// numberAt reads a field that is missing or corrupt as 0.
func numberAt(fields []any, i int) int64 {
	if i >= len(fields) {
		return 0
	}
	digits, _ := fields[i].(string)
	number, _ := strconv.ParseInt(digits, 10, 64)
	return number
}

// Apply copies changes to a gate that is at From, and reports whether
// it was. The gate is cold until the changes are complete.
func (g *Gate) Apply(ctx context.Context, sale *ent.Sale, changes ledger.Changes) (bool, error) {
	decided := make([]byte, 0, len(changes.Decided)*len(uuid.Nil))
	for _, id := range changes.Decided {
		decided = append(decided, id[:]...)
	}
	life := max(time.Until(sale.EndsAt), 0)/time.Second + keptAfterEnd/time.Second
	args := append(make([]any, 0, 8+len(changes.Held)),
		changes.From.Version, changes.To.Version, changes.Complete, changes.Remaining, int64(life), decided,
		revisionText(changes.From.Revision), revisionText(changes.To.Revision))
	set := func(field byte, of uuid.UUID, units int) {
		args = append(args, strconv.AppendInt(append([]byte{field}, of[:]...), int64(units), 10))
	}
	for holder, units := range changes.Held {
		set('H', holder, units)
	}
	for _, variant := range changes.Variants {
		set('R', variant.ID, variant.Remaining)
	}
	reply, err := run(ctx, g, applyScript, sale.ID, args...)
	if err != nil {
		return false, err
	}
	return reply.Bool()
}

// Drop removes a sale's gate. Without a Redis there is nothing to do.
func (g *Gate) Drop(ctx context.Context, sale uuid.UUID) error {
	if !g.Enabled() {
		return nil
	}
	key := g.redis.GateKey(sale)
	return store.Do(ctx, g.redis, key, func(ctx context.Context, client redis.UniversalClient) error {
		return client.Unlink(ctx, key).Err()
	})
}

// run keeps a fault of one sale's gate from counting as a failure of Redis.
func run(ctx context.Context, g *Gate, script *redis.Script, sale uuid.UUID, args ...any) (*redis.Cmd, error) {
	if !g.Enabled() {
		return nil, store.ErrRedisOff
	}
	var reply *redis.Cmd
	key := g.redis.GateKey(sale)
	err := store.Do(ctx, g.redis, key, func(ctx context.Context, client redis.UniversalClient) error {
		reply = script.Run(ctx, client, []string{key}, args...)
		if isCorrupt(reply.Err()) {
			return nil
		}
		return reply.Err()
	})
	if err == nil && reply.Err() != nil {
		return nil, ErrCorrupt
	}
	return reply, err
}

func isCorrupt(err error) bool {
	return redis.HasErrorPrefix(err, "WRONGTYPE") || redis.HasErrorPrefix(err, "user_script:")
}
