package rehearsal

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"seckill/internal/apiclient"
	"seckill/internal/line"
	"seckill/internal/stock/rules"
)

const (
	// drawNotice lets every instance learn of the start before it comes, as they would of a real one.
	drawNotice = time.Second
	watchEvery = 25 * time.Millisecond
)

// Line is how joining and the draw went.
type Line struct {
	JoinSeconds    float64 `json:"joinSeconds"`
	JoinsPerSecond float64 `json:"joinsPerSecond"`
	// FirstOrderSeconds and LastOrderSeconds run from the sale's start until the API showed the order's unit as taken.
	FirstOrderSeconds float64 `json:"firstOrderSeconds"`
	LastOrderSeconds  float64 `json:"lastOrderSeconds"`
}

// sendToLine has the crowd join, starts the sale, ends it once the winners
// have their orders, and has each buyer ask what became of their place.
func (r Runner) sendToLine(ctx context.Context, plan Plan, saleID uuid.UUID, tokens []string) (seen tally, timing Line, err error) {
	sale, began, tickets := saleID.String(), time.Now(), make([]string, plan.Buyers)
	seen, err = eachBuyer(ctx, plan, func(ctx context.Context, l *connection, i int) error {
		place, err := call(ctx, l, stepJoin, l.endpoint.JoinLine(tokens[i], sale, plan.wishes(i, rules.MaxChoices)...), apiclient.ReadPlace)
		if tickets[i] = place.Ticket; err == nil {
			plan.answered()
		}
		return err
	})
	if err != nil {
		return seen, timing, err
	}
	timing.JoinSeconds = time.Since(began).Seconds()
	timing.JoinsPerSecond = float64(plan.Buyers) / timing.JoinSeconds

	start := r.DB.Now().Add(drawNotice)
	if _, err := r.Ledger.ChangeSale(ctx, saleID, rules.Reschedule(start, start.Add(life), rules.Server)); err != nil {
		return seen, timing, fmt.Errorf("start the sale: %w", err)
	}
	key, err := r.awaitKey(ctx, plan, saleID)
	if err != nil {
		return seen, timing, err
	}
	ids := make([]uuid.UUID, len(tickets))
	for i, ticket := range tickets {
		ids[i], _ = uuid.Parse(ticket)
	}
	// Only with variants does the number of winners depend on their order.
	if len(plan.offered) > 0 {
		rules.SortTickets(ids, key)
	}
	winners := len(plan.winners(ids, tickets))
	if err := timing.watch(ctx, plan, sale, start.Add(r.DB.Ahead()), winners); err != nil {
		return seen, timing, err
	}
	// Nobody pays, so only the end gives the others their answer.
	if _, err := r.Ledger.ChangeSale(ctx, saleID, rules.End(rules.Server)); err != nil {
		return seen, timing, fmt.Errorf("end the sale: %w", err)
	}
	told, err := eachBuyer(ctx, plan, func(ctx context.Context, l *connection, i int) error {
		err := l.awaitTurn(ctx, l.endpoint.MyPlace(tokens[i], sale))
		if err == nil {
			plan.answered()
		}
		return err
	})
	if err != nil {
		return seen, timing, err
	}
	seen.add(told)
	seen.tickets = tickets
	// Left to the server, this could meet the removal of the sale.
	_, err = r.Ledger.ChangeSale(ctx, saleID, rules.Settle())
	return seen, timing, err
}

// awaitKey waits for the server to draw, within the plan's patience.
func (r Runner) awaitKey(ctx context.Context, plan Plan, saleID uuid.UUID) (key []byte, err error) {
	if err := sleep(ctx, drawNotice); err != nil {
		return nil, err
	}
	plan.Buyers, plan.Connections = 1, 1
	_, err = eachBuyer(ctx, plan, func(ctx context.Context, _ *connection, _ int) error {
		for {
			stored, err := r.DB.Sale.Get(ctx, saleID)
			if err != nil {
				return err
			}
			if key = rules.KeyOf(stored); key != nil {
				return nil
			}
			if err := sleep(ctx, watchEvery); err != nil {
				return err
			}
		}
	})
	return key, err
}

// watch follows the sale's stock until every winner has an order. Each order counts as an answer against the plan's patience.
func (timing *Line) watch(ctx context.Context, plan Plan, saleID string, start time.Time, winners int) error {
	request := plan.Endpoint.Request("", `query($id: ID!) { sale(id: $id) { unpaid } }`, apiclient.Variables{"id": saleID})
	plan.Buyers, plan.Connections = winners, 1
	orders := 0
	_, err := eachBuyer(ctx, plan, func(ctx context.Context, l *connection, winner int) error {
		for orders <= winner {
			if err := sleep(ctx, watchEvery); err != nil {
				return err
			}
			shown, err := call(ctx, l, stepSale, request, apiclient.Decode[struct{ Sale struct{ Unpaid int } }])
			if err != nil {
				return err
			}
			orders, timing.LastOrderSeconds = shown.Sale.Unpaid, time.Since(start).Seconds()
		}
		if winner == 0 {
			timing.FirstOrderSeconds = timing.LastOrderSeconds
		}
		return nil
	})
	return err
}

// awaitTurn polls a place until it is no longer waiting.
func (l *connection) awaitTurn(ctx context.Context, request apiclient.Request) error {
	for pause := watchEvery; ; pause = min(2*pause, longestPause) {
		place, err := call(ctx, l, stepPlace, request, apiclient.ReadPlace)
		if err != nil {
			return err
		}
		if place.Status != apiclient.Waiting {
			l.outcomes[place.Status]++
			if place.Order != nil {
				l.orders, l.won = append(l.orders, place.Order.ID), append(l.won, place.Ticket)
			}
			return nil
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// checkDraw works the published draw out again, and compares it with what buyers were told.
func checkDraw(ctx context.Context, plan Plan, saleID uuid.UUID, seen tally) ([]string, error) {
	draw, err := plan.Endpoint.Draw(ctx, saleID)
	if err != nil {
		return nil, err
	}
	differences := draw.Differences(line.Noted{})
	drawn := uuid.UUIDs(draw.Tickets).Strings()
	if absent, extra := compare(seen.tickets, drawn); absent+extra > 0 {
		differences = append(differences, fmt.Sprintf("the draw lacks %d buyers' tickets, and has %d that nobody was given", absent, extra))
	}
	if _, passed := compare(seen.won, plan.winners(draw.Tickets, seen.tickets)); passed > 0 {
		differences = append(differences, fmt.Sprintf("%d buyers at the head of the draw were told of no order", passed))
	}
	return differences, nil
}
