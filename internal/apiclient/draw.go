package apiclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"seckill/internal/line"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
)

const (
	drawOperation = `query Draw($id: ID!, $offset: Int!) { sale(id: $id) { draw { seedHash seed disqualified tickets(offset: $offset) } } }`

	// A shop that says to come back later is asked drawTries times for a page, waiting drawPause to longestDrawPause.
	drawTries        = 10
	drawPause        = 500 * time.Millisecond
	longestDrawPause = 10 * time.Second
)

// drawPage is one answer to drawOperation.
type drawPage struct {
	SeedHash, Seed string
	Disqualified   int
	Tickets        []string
}

// Draw reads the whole of a sale's draw, without a token. It trusts the shop with nothing.
func (e Endpoint) Draw(ctx context.Context, saleID uuid.UUID) (draw line.Draw, err error) {
	conn := e.Conn()
	defer conn.Close()
	page, err := e.drawPage(ctx, conn, saleID, 0)
	if err != nil {
		return draw, err
	}
	if draw.SeedHash, err = line.ParseDigest(page.SeedHash); err != nil {
		return draw, fmt.Errorf("the shop's seed hash %w", err)
	}
	if page.Seed == "" {
		return draw, fmt.Errorf("the draw has not taken place; note its seed hash, %x, and come back after the start", draw.SeedHash)
	}
	draw.Disqualified = page.Disqualified
	if draw.Seed, err = line.ParseDigest(page.Seed); err != nil {
		return draw, fmt.Errorf("the shop's seed %w", err)
	}

	for first := page; len(page.Tickets) > 0; {
		for _, text := range page.Tickets {
			ticket, err := uuid.Parse(text)
			if err != nil {
				return draw, fmt.Errorf("the shop's ticket number %d, %.50q, is not a UUID", len(draw.Tickets)+1, text)
			}
			draw.Tickets = append(draw.Tickets, ticket)
		}
		if len(draw.Tickets) > rules.MaxLine {
			return draw, fmt.Errorf("the shop lists more tickets than the %d that a line holds", rules.MaxLine)
		}
		if page, err = e.drawPage(ctx, conn, saleID, len(draw.Tickets)); err != nil {
			return draw, err
		}
		if page.Seed == "" {
			return draw, errors.New("one of the shop's instances does not know of the draw yet; try again in a moment")
		}
		if page.Seed != first.Seed || page.SeedHash != first.SeedHash {
			return draw, fmt.Errorf("the shop changed the seed or its hash after ticket number %d", len(draw.Tickets))
		}
	}
	return draw, nil
}

func (e Endpoint) drawPage(ctx context.Context, conn *Conn, saleID uuid.UUID, offset int) (drawPage, error) {
	type answer struct{ Sale *struct{ Draw *drawPage } }
	request := e.Request("", drawOperation, Variables{"id": saleID, "offset": offset})
	for try := 1; ; try++ {
		var data answer
		response, err := conn.Do(ctx, request)
		if err == nil {
			data, err = Decode[answer](response)
		}
		later := fault.Is(err, fault.RateLimited) || fault.Is(err, fault.Busy) || fault.Is(err, fault.Unavailable)
		switch failure := fault.As(err); {
		case later && try < drawTries:
			select {
			case <-time.After(min(max(drawPause, failure.RetryAfter), longestDrawPause)):
			case <-ctx.Done():
				return drawPage{}, context.Cause(ctx)
			}
		case failure != nil:
			// Quoted, because these are a stranger's words on their way to a terminal.
			return drawPage{}, fmt.Errorf("%s does not give the draw: %.200q", e, string(failure.Code)+": "+failure.Message)
		case err != nil:
			return drawPage{}, fmt.Errorf("ask %s for the draw: %w", e, err)
		case data.Sale == nil:
			return drawPage{}, fmt.Errorf("%s has no approved sale %s", e, saleID)
		case data.Sale.Draw == nil:
			return drawPage{}, fmt.Errorf("sale %s has no draw: it is first come, first served", saleID)
		default:
			return *data.Sale.Draw, nil
		}
	}
}
