package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"seckill/internal/apiclient"
	"seckill/internal/line"
)

type verifyDrawCommand struct {
	URL      string `arg:"" help:"The shop's GraphQL URL."`
	Sale     string `arg:"" help:"The sale's id."`
	Ticket   string `help:"Your ticket. It must be in the draw." placeholder:"ID"`
	SeedHash string `help:"The seed hash that you noted before the start. It must not have changed." placeholder:"HEX"`

	endpoint apiclient.Endpoint
	sale     uuid.UUID
	noted    line.Noted
}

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
	if c.SeedHash != "" {
		if c.noted.SeedHash, err = line.ParseDigest(strings.Join(strings.Fields(pasted(c.SeedHash)), "")); err != nil {
			return fmt.Errorf("--seed-hash %w", err)
		}
	}
	return nil
}

// pasted drops what comes along when a value is copied from a page or from JSON.
func pasted(value string) string { return strings.Trim(strings.TrimSpace(value), `"`) }

func (c *verifyDrawCommand) Run(ctx context.Context, host Host) error {
	draw, err := c.endpoint.Draw(ctx, c.sale)
	if err != nil {
		return err
	}
	if differences := draw.Differences(c.noted); len(differences) > 0 {
		host.printf("%s\n", strings.Join(differences, "\n"))
		return errors.New("the draw does not check out")
	}

	host.printf("Seed hash  %x\nSeed       %x\n", draw.SeedHash, draw.Seed)
	host.printf("The draw checks out: the seed matches its hash, and gives the published order. Tickets: %d.\n", len(draw.Tickets))
	if draw.Disqualified > 0 {
		host.printf("Tickets that the shop disqualified: %d.\n", draw.Disqualified)
	}
	if c.noted.Ticket != uuid.Nil {
		host.printf("Your ticket was drawn as number %d.\n", slices.Index(draw.Tickets, c.noted.Ticket)+1)
	}
	if c.noted.SeedHash != nil {
		host.printf("The hash is the one that you noted.\n")
	} else {
		host.printf("To rule out a seed chosen afterwards, pass the hash from before the start as --seed-hash.\n")
	}
	return nil
}
