package main

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"time"

	"seckill/test/check"
	"seckill/test/testenv"
)

var crashReport = regexp.MustCompile(`(?m)^(panic|fatal error):.*`)

// inspect adds to the history how everything ended, and what the buyers cannot see.
func (d *drill) inspect(ctx context.Context) error {
	db, err := sql.Open("postgres", d.servers.Postgres.URL())
	if err != nil {
		return err
	}
	defer db.Close()
	if err := awaitDueWork(ctx, db); err != nil {
		return err
	}
	// Every instance then has the last version of both sales.
	pause(ctx, check.PromisedWithin)
	d.readRefunds()
	for _, in := range d.servers.instances {
		d.notes.Crashes = append(d.notes.Crashes, crashReport.FindAllString(in.log.String(), -1)...)
	}
	if _, err := testenv.Stdout(d.servers.program.Command(ctx, "audit")); err != nil {
		d.notes.Audit = err.Error()
	}
	return errors.Join(d.readSale(ctx, d.sale), d.readSale(ctx, d.line), d.readOrders(ctx), d.readFeed(ctx, db))
}

// awaitDueWork waits until no order is unpaid, and no payment is open or being refunded. What is left after that, the checker finds.
func awaitDueWork(ctx context.Context, db *sql.DB) error {
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp) && pause(ctx, retryAfter); {
		err := db.QueryRowContext(ctx, `SELECT 1 FROM payments WHERE due_at IS NOT NULL UNION SELECT 1 FROM orders WHERE status = 'UNPAID'`).Scan(new(int))
		if errors.Is(err, sql.ErrNoRows) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (d *drill) readRefunds() {
	for i, taken := range d.notes.Charges {
		for _, refund := range d.servers.provider.Refunds(taken.Reference) {
			if refund.Status == "succeeded" {
				d.notes.Charges[i].Refunded += refund.Amount
			}
		}
	}
}

// readPages sends a query that takes $after, until take says that a page was the last.
func (d *drill) readPages(ctx context.Context, c call, query string, take func(reply) pageInfo) error {
	for at := (pageInfo{HasNextPage: true}); at.HasNextPage; {
		told, err := d.manage(ctx, c, query, variables{"after": at.EndCursor})
		if err != nil {
			return err
		}
		at = take(told)
	}
	return nil
}

const pageInfoFields = `pageInfo { hasNextPage endCursor }`

// readSale also has the history show every place, whether or not its buyer heard of it.
func (d *drill) readSale(ctx context.Context, s sale) error {
	var last check.Sale
	err := d.readPages(ctx, call{Field: "sale", Sale: s.id}, `query($after: String) { sale(id: "`+s.id+`") { `+saleFields+` draw { tickets }
		entrants(first: 50, after: $after) { nodes { buyer { id } place { `+placeFields+` quantity choices { id } } } `+pageInfoFields+` } } }`,
		func(told reply) pageInfo {
			last = told.Sales[0]
			return told.answer.Sale.Entrants.PageInfo
		})
	last.Merchant = d.operator
	d.notes.Sales = append(d.notes.Sales, last)
	return err
}

// readOrders also says whose each order was in the replies that did not ask.
func (d *drill) readOrders(ctx context.Context) error {
	buyers := map[string]string{}
	err := d.readPages(ctx, call{Field: "merchantOrders"}, `query($after: String) { merchantOrders(first: 25, after: $after) { nodes { `+orderFields+`
		quantity total { amount } sale { id } variant { id } buyer { id nickname } payments { id provider status reference refund } history { id } } `+pageInfoFields+` } }`,
		func(told reply) pageInfo {
			for _, o := range told.Orders {
				d.notes.Orders, buyers[o.ID] = append(d.notes.Orders, o), o.Buyer
			}
			return told.MerchantOrders.PageInfo
		})
	for _, c := range d.notes.Calls {
		for i, o := range c.Orders {
			c.Orders[i].Buyer = buyers[o.ID]
		}
	}
	return err
}

// readFeed takes the moments from Postgres's own record of commits, not from what seckill wrote.
func (d *drill) readFeed(ctx context.Context, db *sql.DB) error {
	var feed []check.Event
	// These calls go by another name, as pages of orderEvents are judged by the feed that they are about to make up.
	err := d.readPages(ctx, call{Field: "wholeFeed"}, `query($after: String) { orderEvents(after: $after) { nodes { id kind status note order { id } } `+pageInfoFields+` } }`,
		func(told reply) pageInfo {
			for _, e := range told.OrderEvents.Nodes {
				e.Event.Order = e.Order.ID
				feed = append(feed, e.Event)
			}
			return told.OrderEvents.PageInfo
		})
	for i := 0; i < len(feed) && err == nil; i++ {
		var committed time.Time
		err = db.QueryRowContext(ctx, `SELECT pg_xact_commit_timestamp(xmin) FROM order_events WHERE id = $1`, feed[i].ID).Scan(&committed)
		feed[i].At = d.notes.at(committed)
	}
	d.notes.Feeds = map[string][]check.Event{d.operator: feed}
	return err
}
