package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/internal/apiclient"
	"seckill/internal/line"
	"seckill/internal/platform/text"
)

type verifyDrawCommand struct {
	URL         string `arg:"" help:"The shop's GraphQL URL."`
	Sale        string `arg:"" help:"The sale's id."`
	Watch       bool   `help:"Wait for the draw, and take the notes that prove it. Begin before the sale starts."`
	Ticket      string `help:"Your ticket. It must be in the draw." placeholder:"ID"`
	SeedHash    string `help:"The seed hash that you noted before the start. It must not have changed." placeholder:"HEX"`
	TicketsHash string `help:"The tickets hash that you noted after the start. It must not have changed." placeholder:"HEX"`
	Round       uint32 `help:"The beacon's round, as it was announced at the start." placeholder:"N"`
	NotedAt     string `help:"When you had noted the hashes and the round, by your own clock, such as 2030-01-01T10:00:02Z." placeholder:"TIME"`
	Chain       string `help:"The hash of a drand chain that you trust, and that the draw must use. quicknet is trusted anyway." placeholder:"HEX"`

	endpoint apiclient.Endpoint
	sale     uuid.UUID
	noted    line.Noted
}

var errFalseDraw = errors.New("the draw does not check out")

// AfterApply is called by kong.
func (c *verifyDrawCommand) AfterApply() (err error) {
	if c.endpoint, err = apiclient.ParseEndpoint(pasted(c.URL)); err != nil {
		return err
	}
	if c.sale, err = uuid.Parse(pasted(c.Sale)); err != nil {
		return fmt.Errorf("%q is not a sale's id, which is a UUID", c.Sale)
	}
	if c.Ticket != "" {
		if c.noted.Ticket, err = uuid.Parse(pasted(c.Ticket)); err != nil || c.noted.Ticket == uuid.Nil {
			return fmt.Errorf("--ticket: %q is not a ticket, which is a UUID", c.Ticket)
		}
	}
	if c.NotedAt != "" {
		if c.noted.At, err = time.Parse(time.RFC3339, pasted(c.NotedAt)); err != nil {
			return fmt.Errorf("--noted-at: %q is not a time with a zone, such as 2030-01-01T10:00:02Z", c.NotedAt)
		}
		if c.TicketsHash == "" || c.Watch {
			return errors.New("--noted-at needs the --tickets-hash that you noted then, and does not go with --watch")
		}
	}
	digest := func(flag, value string) []byte {
		parsed, problem := line.ParseDigest(strings.Join(strings.Fields(pasted(value)), ""))
		if problem != nil && value != "" {
			err = fmt.Errorf("%s %w", flag, problem)
		}
		return parsed
	}
	c.noted.SeedHash, c.noted.TicketsHash = digest("--seed-hash", c.SeedHash), digest("--tickets-hash", c.TicketsHash)
	c.noted.Chain, c.noted.Round = hex.EncodeToString(digest("--chain", c.Chain)), int64(c.Round)
	return err
}

// pasted drops what comes along when a value is copied from a page or from JSON.
func pasted(value string) string { return strings.Trim(text.Narrow(value), `"`) }

func (c *verifyDrawCommand) Run(ctx context.Context, host Host) error {
	watcher := drawWatcher{host: host, noted: &c.noted}
	if c.Watch {
		if err := watcher.await(ctx, c.endpoint.DrawReader(c.sale)); err != nil {
			return err
		}
	}
	draw, err := c.endpoint.Draw(ctx, c.sale)
	if err != nil {
		return err
	}
	if !draw.Drawn && !draw.Ended {
		return notYetDrawn(draw)
	}
	if differences := append(draw.Differences(c.noted), watcher.differences(draw)...); len(differences) > 0 {
		host.printf("%s\n", strings.Join(differences, "\n"))
		return errFalseDraw
	}
	printDraw(host, draw)
	switch {
	case draw.Drawn:
		c.printVerdict(host, draw)
		return nil
	case draw.TicketsHash == nil:
		return errors.New("the sale ended before its list was published, and was never drawn")
	case draw.Beacon.Exists():
		return fmt.Errorf("the sale ended after its list was closed, and was never drawn; from %s on, the shop could know who would have won",
			draw.Beacon.Due().Format(time.RFC3339))
	default:
		return errors.New("the sale ended after its list was closed, and was never drawn")
	}
}

func notYetDrawn(draw line.Draw) error {
	switch b := draw.Beacon; {
	case b.Overdue:
		return fmt.Errorf("the draw has not taken place, because no relay has given the shop round %d; --watch waits for it", b.Round)
	case draw.TicketsHash != nil:
		return fmt.Errorf("the draw has not taken place; note its seed hash, %x, its tickets hash, %x, its round, %d, and the time, or use --watch",
			draw.SeedHash, draw.TicketsHash, b.Round)
	default:
		return fmt.Errorf("the draw has not taken place; note its seed hash, %x, and come back after the start, or use --watch", draw.SeedHash)
	}
}

func printDraw(host Host, draw line.Draw) {
	for _, row := range []struct {
		name  string
		value []byte
	}{{"Seed hash", draw.SeedHash}, {"Seed", draw.Seed}, {"Tickets hash", draw.TicketsHash}, {"Randomness", draw.Randomness}} {
		if row.value != nil {
			host.printf("%-13s %x\n", row.name, row.value)
		}
	}
	if b := draw.Beacon; b.Exists() {
		host.printf("Chain         %s\nRound         %d, due at %s\n", b.Chain.Hash, b.Round, b.Due().Format(time.RFC3339))
	}
}

func (c *verifyDrawCommand) printVerdict(host Host, draw line.Draw) {
	host.printf("The draw checks out: the published values fit together, and give the published order. Tickets: %d.\n", len(draw.Tickets))
	if draw.Disqualified > 0 {
		host.printf("Tickets that the shop disqualified: %d.\n", draw.Disqualified)
	}
	if draw.Barred > 0 || draw.DisqualifiedAfterDraw > 0 {
		host.printf("Buyers that it barred: %d. Tickets that it disqualified when it could know the result: %d.\n", draw.Barred, draw.DisqualifiedAfterDraw)
	}
	if c.noted.Ticket != uuid.Nil {
		host.printf("Your ticket was drawn as number %d.\n", slices.Index(draw.Tickets, c.noted.Ticket)+1)
	}
	if c.noted.SeedHash != nil {
		host.printf("The hash is the one that you noted.\n")
	}
	if unproved := draw.Unproved(c.noted); len(unproved) > 0 {
		host.printf("It is not proved that the shop could not steer the draw:\n- %s\n", strings.Join(unproved, "\n- "))
	} else {
		host.printf("Proved: the seed, the list and the round were fixed before the round was due, so the shop could not steer the draw.\n")
	}
}
