package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"seckill/internal/apiclient"
	"seckill/internal/line"
)

const (
	// watchDrawEvery is well within the time for which a list is public before its round.
	watchDrawEvery = 500 * time.Millisecond
	// watchDrawPatience is for how long a shop that has answered before may fail to.
	watchDrawPatience = time.Minute
	// drawSpreads is the time within which all of a shop's instances show a draw.
	drawSpreads = 2 * time.Second
)

// drawWatcher takes the notes that a buyer would, and keeps those that the buyer gave.
type drawWatcher struct {
	host  Host
	noted *line.Noted
	// chain is the one that the shop first announced.
	chain string
}

// await returns once the sale is drawn or has ended. It closes the reader.
func (w *drawWatcher) await(ctx context.Context, reader *apiclient.DrawReader) error {
	defer reader.Close()
	var answered time.Time
	for {
		draw, err := reader.Peek(ctx)
		pause, over := watchDrawEvery, err == nil && (draw.Drawn || draw.Ended)
		switch {
		case err != nil && time.Since(answered) > watchDrawPatience:
			return err
		case over && answered.IsZero():
			return nil
		case over:
			pause = drawSpreads
		case err == nil:
			w.note(draw, answered.IsZero())
			answered = time.Now()
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if over {
			return nil
		}
	}
}

// note takes a draw that has just been read, and has not taken place.
func (w *drawWatcher) note(draw line.Draw, first bool) {
	n, b := w.noted, draw.Beacon
	if first {
		if w.chain = b.Chain.Hash; n.SeedHash == nil {
			n.SeedHash = draw.SeedHash
		}
		w.host.printf("Waiting for the draw. The sale starts at %s, and its seed hash is %x.\n", draw.StartsAt.UTC().Format(time.RFC3339), draw.SeedHash)
	}
	if draw.TicketsHash == nil || !n.At.IsZero() {
		return
	}
	if n.TicketsHash == nil {
		n.TicketsHash = draw.TicketsHash
	}
	n.At, n.Round = time.Now(), cmp.Or(n.Round, b.Round)
	w.host.printf("The list is closed, and waits for the chain %s. To check the draw again later, keep this note:\n", b.Chain.Hash)
	w.host.printf("  --seed-hash %x --tickets-hash %x --round %d --noted-at %s\n", n.SeedHash, n.TicketsHash, n.Round, n.At.UTC().Format(time.RFC3339Nano))
}

// differences says what has changed that line.Noted does not hold.
func (w *drawWatcher) differences(draw line.Draw) []string {
	if w.chain == "" || w.chain == draw.Beacon.Chain.Hash {
		return nil
	}
	return []string{fmt.Sprintf("The beacon's chain is now %q, but the shop announced %s.", draw.Beacon.Chain.Hash, w.chain)}
}
