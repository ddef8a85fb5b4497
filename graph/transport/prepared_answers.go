package transport

import (
	"context"
	"crypto/sha256"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"

	"seckill/internal/platform/basis"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/cache"
)

const (
	// preparedLife bounds the use of an answer even if nothing that it has read changes.
	preparedLife = time.Second
	// preparedMemory is for how long an answer that no longer holds shows that its request is worth waiting for together.
	preparedMemory = time.Minute

	dataPrefix, dataSuffix = `{"data":`, `}`
)

// Sharing describes an operation that selects only what is the same for everyone.
type Sharing struct {
	// Cacheable lets a CDN keep the answer too.
	Cacheable bool
	// Timed says that the answer reads the clock, and so holds only within its millisecond.
	Timed bool
	// Admit counts a request that is to get an answer which was made for another. After false, it is executed.
	Admit func(*http.Request) bool
}

// preparedKey stands in for a request, so that no part of one is kept.
type preparedKey struct {
	method string
	hash   [sha256.Size]byte
	// update is set only while an update of a subscription is being made.
	update any
}

// preparedAnswer is an encoded answer that holds nothing of any caller's.
type preparedAnswer struct {
	encoded []byte
	holds   func() bool
	admit   func(*http.Request) bool
	// advance, if set, returns a copy of encoded whose countdown is that of now.
	advance func(encoded []byte) []byte
	// tag is empty unless a CDN may keep the answer.
	tag    string
	update any
	reads  int
	// summary is the observer's.
	summary any
}

func (a *preparedAnswer) response() *graphql.Response {
	return &graphql.Response{Data: a.encoded[len(dataPrefix) : len(a.encoded)-len(dataSuffix)]}
}

// preparedAnswers serve every answer that is the same for everyone: public queries, updates of public subscriptions, and refusals.
type preparedAnswers struct {
	byRequest cache.Cache[preparedKey, *preparedAnswer]
	renewals  batch.Group[preparedKey, func() *preparedAnswer, *preparedAnswer]
}

func newPreparedAnswers() *preparedAnswers {
	// A read keeps the row that it compares with alive.
	const entryBytes, readBytes = 512, 1024
	p := &preparedAnswers{byRequest: otter.Must(&otter.Options[preparedKey, *preparedAnswer]{
		MaximumWeight: maxPreparedBytes,
		Weigher: func(_ preparedKey, a *preparedAnswer) uint32 {
			return uint32(entryBytes + a.reads*readBytes + len(a.encoded))
		},
		ExpiryCalculator: otter.ExpiryWriting[preparedKey, *preparedAnswer](preparedMemory),
		Executor:         func(upkeep func()) { upkeep() },
		Logger:           &otter.NoopLogger{},
	})}
	p.renewals.Size = math.MaxInt
	p.renewals.Run = func(_ context.Context, key preparedKey, makers []func() *preparedAnswer) ([]*preparedAnswer, error) {
		answer, holds := p.find(key)
		if !holds {
			// It is begun after all of these callers came, so it is right for them even if it is outdated at once.
			answer = makers[0]()
			p.keep(key, answer)
		}
		return slices.Repeat([]*preparedAnswer{answer}, len(makers)), nil
	}
	return p
}

// find returns the last answer to a request, if there is one, and whether it is still right.
func (p *preparedAnswers) find(key preparedKey) (answer *preparedAnswer, holds bool) {
	answer, _ = p.byRequest.GetIfPresent(preparedKey{method: key.method, hash: key.hash})
	return answer, answer != nil && answer.update == key.update && answer.holds()
}

// keep forgets the last answer if the new one is nil.
func (p *preparedAnswers) keep(key preparedKey, answer *preparedAnswer) {
	request := preparedKey{method: key.method, hash: key.hash}
	if answer == nil || len(answer.encoded) > maxPreparedAnswerBytes {
		p.byRequest.Invalidate(request)
		return
	}
	answer.update = key.update
	p.byRequest.Set(request, answer)
}

// renew has one of those who want the same answer now make it for all. It returns nil if theirs was not for sharing.
func (p *preparedAnswers) renew(ctx context.Context, key preparedKey, maker func() *preparedAnswer) *preparedAnswer {
	answer, _ := p.renewals.Do(ctx, key, maker)
	return answer
}

// share runs a public operation, and returns its answer for others too unless that has errors or has asked who is calling.
func share(ctx context.Context, sharing *Sharing, run func(context.Context) *graphql.Response) (*graphql.Response, *preparedAnswer) {
	now := time.Now()
	until := now.Add(preparedLife)
	if sharing.Timed {
		until = now.Truncate(time.Millisecond).Add(time.Millisecond)
	}
	ctx, read := basis.Begin(ctx, now, until)
	resp := run(ctx)
	holds, reads := read.End()
	answer := prepare(resp, &preparedAnswer{holds: holds, admit: sharing.Admit, reads: reads})
	if answer != nil && sharing.Cacheable {
		answer.tag = entityTag(resp.Data)
	}
	return resp, answer
}

// prepare completes an answer, or returns nil.
func prepare(resp *graphql.Response, answer *preparedAnswer) *preparedAnswer {
	if answer.holds == nil || resp == nil || len(resp.Errors) > 0 || len(resp.Extensions) > 0 {
		return nil
	}
	answer.encoded = slices.Concat([]byte(dataPrefix), resp.Data, []byte(dataSuffix))
	return answer
}

type repeatKey struct{}

// Repetition says when the answer of a mutation can be given again. None of it may hold anything of the caller's.
type Repetition struct {
	Holds func() bool
	// Admit counts a request that is to get the answer. After false, it is executed.
	Admit func(*http.Request) bool
	// Advance, if set, returns a copy of the encoded answer whose countdown is that of now.
	Advance func(encoded []byte) []byte
}

// Repeat lets the answer of the mutation that is running under ctx serve later requests with the same body.
// The mutation must have changed nothing, and its answer must be the same for everyone.
func Repeat(ctx context.Context, repetition Repetition) {
	if offer, watched := ctx.Value(repeatKey{}).(*preparedAnswer); watched {
		offer.holds, offer.admit, offer.advance = repetition.Holds, repetition.Admit, repetition.Advance
	}
}

// executeAndPrepare runs a query or a mutation. It also returns the answer for others, if there is one.
func (h *Handler) executeAndPrepare(ctx context.Context, op *graphql.OperationContext) (resp *graphql.Response, answer *preparedAnswer) {
	var summary any
	if sharing := h.opts.SharingOf(op); sharing != nil {
		resp, answer = share(ctx, sharing, func(ctx context.Context) (own *graphql.Response) {
			own, summary = h.execute(ctx, op)
			return own
		})
	} else {
		offer := &preparedAnswer{}
		resp, summary = h.execute(context.WithValue(ctx, repeatKey{}, offer), op)
		answer = prepare(resp, offer)
	}
	if answer != nil {
		answer.summary = summary
	}
	return resp, answer
}
