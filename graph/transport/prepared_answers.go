package transport

import (
	"bytes"
	"context"
	"crypto/sha256"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"

	"seckill/internal/platform/cache"
)

// StillRight reports whether an answer is right, at this instant, for the caller
// with this token. After true the answer is sent, so StillRight also does the counting.
type StillRight func(ctx context.Context, token string) bool

type repeatKey struct{}

// Repeat lets the answer that is being made under ctx serve later POSTs of the
// same body, without the executor, whenever stillRight agrees. The whole answer must
// hold nothing of its caller's, and neither may stillRight.
func Repeat(ctx context.Context, stillRight StillRight) {
	if offer, watched := ctx.Value(repeatKey{}).(*StillRight); watched {
		*offer = stillRight
	}
}

// bodyHash stands in for a body, so that no part of a request is kept.
type bodyHash = [sha256.Size]byte

// preparedAnswers are encoded answers by the body that they answer.
type preparedAnswers struct {
	byBody cache.Cache[bodyHash, preparedAnswer]
}

type preparedAnswer struct {
	encoded    []byte
	stillRight StillRight
}

func newPreparedAnswers() preparedAnswers {
	const entryBytes = 256
	return preparedAnswers{otter.Must(&otter.Options[bodyHash, preparedAnswer]{
		MaximumWeight: maxPreparedBytes,
		Weigher:       func(_ bodyHash, a preparedAnswer) uint32 { return uint32(entryBytes + len(a.encoded)) },
		Executor:      func(upkeep func()) { upkeep() },
		Logger:        &otter.NoopLogger{},
	})}
}

// find returns nil unless there is an answer that is still right.
func (p preparedAnswers) find(ctx context.Context, body bodyHash, token string) []byte {
	if answer, found := p.byBody.GetIfPresent(body); found && answer.stillRight(ctx, token) {
		return answer.encoded
	}
	return nil
}

// executeAndPrepare runs an operation, and keeps its answer if Repeat was called.
func (h *Handler) executeAndPrepare(ctx context.Context, op *graphql.OperationContext, body bodyHash) *graphql.Response {
	var stillRight StillRight
	resp := h.execute(context.WithValue(ctx, repeatKey{}, &stillRight), op)
	if stillRight != nil && len(resp.Errors) == 0 && len(resp.Data) <= smallResponseBytes {
		var encoded bytes.Buffer
		encodeResponse(&encoded, resp)
		h.prepared.byBody.Set(body, preparedAnswer{bytes.Clone(encoded.Bytes()), stillRight})
	}
	return resp
}
