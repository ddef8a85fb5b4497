package main

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

const losersQuery = `query($id: ID!, $after: String) { sale(id: $id) { entrants(status: [MISSED], after: $after) {
	nodes { buyer { externalId } } pageInfo { hasNextPage endCursor } } } }`

// raffle tells those who got nothing in a line. It waits for the end, because until then a freed unit can still reach them.
type raffle struct {
	api seckill
	// ended holds sales, as a long line takes more time than a webhook has to answer.
	// A real shop keeps them in a database, each with the cursor that it has reached.
	ended chan string
}

func (r raffle) handle(_ context.Context, e event) error {
	if e.Kind != "ENDED" || e.Sale.Admission != "LINE" {
		return nil
	}
	select {
	case r.ended <- e.Sale.ID:
		return nil
	default:
		return errors.New("too many sales wait for their losers to be told")
	}
}

// run works for as long as the shop is open.
func (r raffle) run() {
	for sale := range r.ended {
		for after, more := "", true; more; {
			var found struct {
				Sale struct {
					Entrants struct {
						Nodes    []struct{ Buyer struct{ ExternalID string } }
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
					}
				}
			}
			if err := r.api.query(context.Background(), losersQuery, object{"id": sale, "after": after}, &found); err != nil {
				slog.Warn("the entrants could not be read", "sale", sale, "error", err)
				time.Sleep(time.Second)
				continue
			}
			page := found.Sale.Entrants
			for _, loser := range page.Nodes {
				// A real shop sends its mail here.
				slog.Info("no luck this time", "customer", loser.Buyer.ExternalID, "sale", sale)
			}
			after, more = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
		}
		slog.Info("the losers are told", "sale", sale)
	}
}
