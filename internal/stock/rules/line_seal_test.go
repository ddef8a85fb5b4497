package rules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/internal/platform/fault"
)

// withBeacon begins a change to a line that starts at noon, on a chain whose rounds are due every three seconds from an hour before.
func withBeacon(t *testing.T) *Change {
	t.Helper()
	c := openSale(1, 0)
	c.Now, c.Sale.Admission = noon.Add(-time.Minute), sale.AdmissionLine
	c.Review.Chain = func() (column.Chain, error) {
		return column.Chain{Hash: "chain", Period: 3, Genesis: noon.Add(-time.Hour).Unix()}, nil
	}
	require.NoError(t, c.prepareDraw())
	return c
}

func (c *Change) sealAt(t *testing.T, after time.Duration) {
	t.Helper()
	c.Now = noon.Add(after)
	require.True(t, c.closeListIfDue())
	require.NoError(t, Seal([]byte("hash"), []byte("own")).Apply(c))
}

func TestTheRoundFollowsTheStartUntilTheListIsClosed(t *testing.T) {
	c := withBeacon(t)
	assert.Equal(t, noon.Add(12*time.Second), c.Sale.Beacon.Due())
	require.NoError(t, Reschedule(noon.Add(-time.Second), c.Sale.EndsAt, Server).Apply(c))
	assert.Equal(t, noon.Add(9*time.Second), c.Sale.Beacon.Due())

	c.sealAt(t, 0)
	c.Now = noon.Add(-time.Minute)
	assert.Equal(t, "SALE_STARTED", fault.As(Reschedule(noon.Add(time.Minute), c.Sale.EndsAt, Server).Apply(c)).Reason, "even by a clock that is behind")
}

func TestADrawWithABeaconTakesOnlyItsRound(t *testing.T) {
	c := withBeacon(t)
	round := c.Sale.Beacon.Round
	require.ErrorIs(t, Draw(round, "", []byte("beacon")).Apply(c), ErrUnchanged, "before the list is sealed")
	c.sealAt(t, time.Second)
	assert.Nil(t, KeyOf(c.Sale), "its own bytes are no fallback")
	require.ErrorIs(t, Draw(round+1, "", []byte("other")).Apply(c), ErrUnchanged)
	require.NoError(t, Draw(round, "", []byte("beacon")).Apply(c))
	require.ErrorIs(t, Draw(round, "", []byte("again")).Apply(c), ErrUnchanged)
	assert.Equal(t, []byte("beacon"), c.Sale.Randomness)
	assert.False(t, c.Sale.Beacon.Late)
}

func TestAListThatIsSealedTooLateTakesALaterRound(t *testing.T) {
	c := withBeacon(t)
	c.sealAt(t, 10*time.Second)
	assert.True(t, c.Sale.Beacon.Late)
	assert.Equal(t, noon.Add(21*time.Second), c.Sale.Beacon.Due())
}

func TestASaleThatEndsAfterItsListIsClosedShowsItsSeedAndIsNotDrawn(t *testing.T) {
	c := withBeacon(t)
	c.sealAt(t, 0)
	assert.False(t, ShowsSeed(c.Sale))
	c.Now = noon.Add(time.Minute)
	require.NoError(t, End(Server).Apply(c))
	require.ErrorIs(t, Draw(c.Sale.Beacon.Round, "", []byte("beacon")).Apply(c), ErrUnchanged)
	require.NoError(t, Settle().Apply(c))
	assert.True(t, ShowsSeed(c.Sale))
}
