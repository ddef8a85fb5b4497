package apiclient

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/internal/line"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
)

const (
	drawOperation = `query Draw($id: ID!, $offset: Int!, $list: Boolean!) { sale(id: $id) { startsAt status draw {
		seedHash seed drawnAt disqualified tickets(offset: $offset) @include(if: $list) %s } } }`
	// sealFields are those that a shop of release 2 does not have.
	sealFields = `ticketsHash randomness barred disqualifiedAfterDraw
		beacon { chain round signature late overdue info { publicKey groupHash beaconId periodSeconds genesisTime } }`

	// A shop that says to come back later is asked drawTries times for a page, waiting drawPause to longestDrawPause.
	drawTries        = 10
	drawPause        = 500 * time.Millisecond
	longestDrawPause = 10 * time.Second
)

// drawPage is one answer to drawOperation.
type drawPage struct {
	StartsAt time.Time
	Status   string
	Draw     *struct {
		SeedHash, Seed, TicketsHash, Randomness     string
		DrawnAt                                     *time.Time
		Disqualified, DisqualifiedAfterDraw, Barred int
		Tickets                                     []string
		Beacon                                      *struct {
			Chain, Signature string
			Round            int32
			Late, Overdue    bool
			Info             struct {
				PublicKey, GroupHash, BeaconID string
				PeriodSeconds                  int64
				GenesisTime                    time.Time
			}
		}
	}
}

// parse returns all but the tickets.
func (p drawPage) parse() (draw line.Draw, err error) {
	digest := func(name, text string, required bool) []byte {
		parsed, problem := line.ParseDigest(text)
		if problem != nil && err == nil && (required || text != "") {
			err = fmt.Errorf("the shop's %s %w", name, problem)
		}
		return parsed
	}
	d := p.Draw
	draw = line.Draw{
		SeedHash: digest("seed hash", d.SeedHash, true), Seed: digest("seed", d.Seed, d.DrawnAt != nil),
		TicketsHash: digest("tickets hash", d.TicketsHash, false), Randomness: digest("randomness", d.Randomness, false),
		StartsAt: p.StartsAt, Drawn: d.DrawnAt != nil, Ended: p.Status == "ENDED",
		Disqualified: d.Disqualified, DisqualifiedAfterDraw: d.DisqualifiedAfterDraw, Barred: d.Barred,
	}
	if b := d.Beacon; b != nil {
		draw.Beacon = column.Beacon{Round: int64(b.Round), Late: b.Late, Overdue: b.Overdue, Signature: b.Signature, Chain: column.Chain{
			Hash: hex.EncodeToString(digest("chain", b.Chain, true)), PublicKey: b.Info.PublicKey, GroupHash: b.Info.GroupHash,
			BeaconID: b.Info.BeaconID, Period: b.Info.PeriodSeconds, Genesis: b.Info.GenesisTime.Unix(),
		}}
		if b.Round < 1 {
			return draw, errors.New("the shop's beacon names no round")
		}
	}
	return draw, err
}

// DrawReader reads one sale's draw, without a token. It trusts the shop with nothing.
type DrawReader struct {
	conn   *Conn
	sale   uuid.UUID
	fields string
}

// DrawReader returns a reader that the caller must close.
func (e Endpoint) DrawReader(saleID uuid.UUID) *DrawReader {
	return &DrawReader{conn: e.Conn(), sale: saleID, fields: sealFields}
}

// Close closes the reader's connection.
func (r *DrawReader) Close() { r.conn.Close() }

// Peek returns the draw as it stands, without its tickets.
func (r *DrawReader) Peek(ctx context.Context) (line.Draw, error) {
	page, err := r.page(ctx, 0, false)
	if err != nil {
		return line.Draw{}, err
	}
	return page.parse()
}

// Draw reads the whole of a sale's draw. One that may still take place comes without its tickets.
func (e Endpoint) Draw(ctx context.Context, saleID uuid.UUID) (draw line.Draw, err error) {
	r := e.DrawReader(saleID)
	defer r.Close()
	page, err := r.page(ctx, 0, true)
	if err != nil {
		return draw, err
	}
	if draw, err = page.parse(); err != nil || (!draw.Drawn && !draw.Ended) {
		return draw, err
	}
	for first := page.Draw; len(page.Draw.Tickets) > 0; {
		for _, text := range page.Draw.Tickets {
			ticket, err := uuid.Parse(text)
			if err != nil {
				return draw, fmt.Errorf("the shop's ticket number %d, %.50q, is not a UUID", len(draw.Tickets)+1, text)
			}
			draw.Tickets = append(draw.Tickets, ticket)
		}
		if len(draw.Tickets) > rules.MaxLine {
			return draw, fmt.Errorf("the shop lists more tickets than the %d that a line holds", rules.MaxLine)
		}
		switch page, err = r.page(ctx, len(draw.Tickets), true); {
		case err != nil:
			return draw, err
		case draw.Drawn && page.Draw.DrawnAt == nil:
			return draw, errors.New("one of the shop's instances does not know of the draw yet; try again in a moment")
		case page.Draw.SeedHash != first.SeedHash || (draw.Drawn && page.Draw.Seed != first.Seed):
			return draw, fmt.Errorf("the shop changed the seed or its hash after ticket number %d", len(draw.Tickets))
		}
	}
	return draw, nil
}

func (r *DrawReader) page(ctx context.Context, offset int, list bool) (drawPage, error) {
	type answer struct{ Sale *drawPage }
	e := r.conn.endpoint
	for try := 1; ; try++ {
		var data answer
		response, err := r.conn.Do(ctx, e.Request("", fmt.Sprintf(drawOperation, r.fields), Variables{"id": r.sale, "offset": offset, "list": list}))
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
		case failure != nil && r.fields != "" && strings.Contains(failure.Message, `Cannot query field "ticketsHash"`):
			r.fields = ""
		case failure != nil:
			// Quoted, because these are a stranger's words on their way to a terminal.
			return drawPage{}, fmt.Errorf("%s does not give the draw: %.200q", e, string(failure.Code)+": "+failure.Message)
		case err != nil:
			return drawPage{}, fmt.Errorf("ask %s for the draw: %w", e, err)
		case data.Sale == nil:
			return drawPage{}, fmt.Errorf("%s has no approved sale %s", e, r.sale)
		case data.Sale.Draw == nil:
			return drawPage{}, fmt.Errorf("sale %s has no draw: it is first come, first served", r.sale)
		default:
			return *data.Sale, nil
		}
	}
}
