package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGarbageIsAFixedAmountUntilTheHeapIsLarge(t *testing.T) {
	for liveMB, garbageMB := range map[uint64]float64{4: 96, 30: 96, 240: 96, 1000: 400} {
		assert.InDelta(t, garbageMB, float64(liveMB)*float64(garbagePercent(liveMB<<20))/100, 1, "with %d MB live", liveMB)
	}
	assert.Equal(t, garbagePercent(smallestHeapBytes), garbagePercent(0), "before the first collection")
}
