package transport

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/basis"
)

func data(text string) *graphql.Response { return &graphql.Response{Data: []byte(text)} }

func TestAnAnswerHoldsUntilWhatItReadChangesOrItsTimeComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unchanged := true
		made := func(sharing Sharing, until time.Duration) *preparedAnswer {
			_, answer := share(t.Context(), &sharing, func(ctx context.Context) *graphql.Response {
				basis.Of(ctx).While(func() bool { return unchanged })
				basis.Of(ctx).Until(time.Now().Add(-time.Hour), time.Now().Add(until))
				return data("1")
			})
			return answer
		}
		timed, starting, plain := made(Sharing{Timed: true}, time.Hour), made(Sharing{}, 300*time.Millisecond), made(Sharing{}, time.Hour)
		for _, next := range []struct {
			answer *preparedAnswer
			after  time.Duration
		}{{timed, time.Millisecond}, {starting, 299 * time.Millisecond}, {plain, 700 * time.Millisecond}} {
			time.Sleep(next.after - 1)
			assert.True(t, next.answer.holds())
			time.Sleep(time.Nanosecond)
			assert.False(t, next.answer.holds())
		}

		plain = made(Sharing{}, time.Hour)
		unchanged = false
		assert.False(t, plain.holds())
	})
}

func TestAnAnswerThatAskedWhoIsCallingIsNotShared(t *testing.T) {
	_, answer := share(t.Context(), &Sharing{Cacheable: true}, func(ctx context.Context) *graphql.Response {
		basis.KeepPrivate(ctx)
		return data("null")
	})
	assert.Nil(t, answer)
}

func TestAnUpdateIsEncodedOnceForAllWhoShareItsDocument(t *testing.T) {
	h := &Handler{prepared: newPreparedAnswers(), opts: Options{SharingOf: func(*graphql.OperationContext) *Sharing { return &Sharing{} }}}
	defer h.prepared.byRequest.StopAllGoroutines()
	encodingsFor := func(sale string, name any) int32 {
		var encoded atomic.Int32
		var subscribers sync.WaitGroup
		for range 50 {
			var source updates
			values := make(chan string, 1)
			values <- sale
			shown := Relay(context.WithValue(t.Context(), updatesKey{}, &source), values, func(v string) string { return v }, func(string) any { return name })
			next := h.relayed(&graphql.OperationContext{Variables: map[string]any{"id": sale}}, source, func(context.Context) *graphql.Response {
				encoded.Add(1)
				return data(fmt.Sprint(<-shown, name))
			})
			subscribers.Go(func() { assert.Equal(t, fmt.Sprint(sale, name), string(next(t.Context()).Data)) })
		}
		subscribers.Wait()
		return encoded.Load()
	}

	assert.EqualValues(t, 1, encodingsFor("a", 1))
	assert.EqualValues(t, 1, encodingsFor("b", 1))
	assert.EqualValues(t, 1, encodingsFor("a", 2))
	assert.EqualValues(t, 50, encodingsFor("a", nil), "an update without a name is not public")
}

func TestPreparedAnswersStayWithinTheirBound(t *testing.T) {
	p := newPreparedAnswers()
	defer p.byRequest.StopAllGoroutines()
	encoded := make([]byte, maxPreparedAnswerBytes)
	for i := range 250 {
		p.keep(preparedKey{hash: [32]byte{byte(i)}}, &preparedAnswer{encoded: encoded})
	}
	p.byRequest.CleanUp()
	kept := 0
	for answer := range p.byRequest.Values() {
		kept += len(answer.encoded)
	}
	require.Positive(t, kept)
	assert.LessOrEqual(t, kept, maxPreparedBytes)
}
