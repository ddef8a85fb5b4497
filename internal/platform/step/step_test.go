package step_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"seckill/internal/platform/batch"
	"seckill/internal/platform/step"
)

type before func(step.Kind) error

func (before) Task(ctx context.Context) context.Context { return ctx }

func (b before) Before(_ context.Context, kind step.Kind) error { return b(kind) }

func TestAHookThatHoldsABatchLetsOthersJoinIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		group := batch.Group[int, int, int]{Size: 10, Run: func(_ context.Context, _ int, inputs []int) ([]int, error) {
			assert.Equal(t, []int{0, 1, 2}, inputs)
			return inputs, nil
		}}
		steps := make(chan step.Kind)
		ctx := step.With(t.Context(), before(func(kind step.Kind) error {
			if kind != step.Join {
				steps <- kind
			}
			return errors.New("no batch fails for this")
		}))
		var callers sync.WaitGroup
		for input := range 3 {
			callers.Go(func() {
				output, err := group.Do(ctx, 0, input)
				assert.NoError(t, err)
				assert.Equal(t, input, output)
			})
			synctest.Wait()
		}

		assert.Equal(t, []step.Kind{step.Batch, step.Resume, step.Resume}, []step.Kind{<-steps, <-steps, <-steps})
		callers.Wait()
	})
}

// The context is as deep as a call's.
func BenchmarkAMarkWithoutHooks(b *testing.B) {
	type key int
	ctx := context.Background()
	for i := range 12 {
		ctx = context.WithValue(ctx, key(i), i)
	}
	b.ReportAllocs()
	for b.Loop() {
		_ = step.Before(ctx, step.Resume)
	}
}
