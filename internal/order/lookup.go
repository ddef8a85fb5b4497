package order

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/platform/store"
	"seckill/internal/platform/terms"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// maxSearch is in characters, and has room for any reference or external id.
const maxSearch = 255

// ofExternalIDSQL steps through the issuers, as the index of external ids starts with them.
const ofExternalIDSQL = `
WITH RECURSIVE issuers(name) AS (
	SELECT MIN(issuer) FROM users
	UNION ALL SELECT (SELECT MIN(issuer) FROM users WHERE issuer > name) FROM issuers WHERE name IS NOT NULL
)
SELECT id FROM orders WHERE buyer_id IN (SELECT (SELECT id FROM users WHERE issuer = name AND external_id = $1) FROM issuers)`

// lookup is what a number or a search names: the orders in named, and those that fit a reading in order_terms and are not outdated.
type lookup struct {
	readings []terms.Reading
	named    []uuid.UUID
	// outdated are the orders whose rows in order_terms wait to be rewritten.
	outdated []uuid.UUID
}

// asNumber undoes the ways in which people type an order's number or id.
func asNumber(typed string) string {
	return strings.ReplaceAll(text.Compact(text.Fold(typed)), "#", "")
}

// lookups returns that of the filter's number, and then that of its search.
func (f Filter) lookups(ctx context.Context, tx *ent.Tx) (all []lookup, err error) {
	if f.Number != nil {
		l := lookup{readings: []terms.Reading{{terms.Number(*f.Number)}}}
		if err := l.addTails(ctx, tx, f.Merchant, *f.Number, "false"); err != nil {
			return nil, err
		}
		all = append(all, l)
	}
	if f.Search == nil {
		return all, nil
	}
	typed, number := *f.Search, asNumber(*f.Search)
	l := lookup{readings: []terms.Reading{terms.OfTracking(typed)}}
	if f.HasAddress == nil || *f.HasAddress {
		l.readings = append(l.readings, terms.OfAddress(typed)...)
	}
	if id, err := uuid.Parse(number); err == nil {
		l.named = append(l.named, id)
	}
	if rules.IsNumber(number) {
		l.readings = append(l.readings, terms.Reading{terms.Number(number)})
	} else {
		number = ""
	}
	for _, exact := range slices.Compact([]string{typed, text.Narrow(typed)}) {
		paid, err := tx.Order.Query().Where(byReference(exact).byIndex).IDs(ctx)
		if err != nil {
			return nil, err
		}
		bought, err := scanIDs(ctx, tx, ofExternalIDSQL, exact)
		if err != nil {
			return nil, err
		}
		l.named = slices.Concat(l.named, paid, bought)
	}
	err = l.addTails(ctx, tx, f.Merchant, number, changesTerms)
	return append(all, l), err
}

// addTails judges by their own rows the orders that order_terms is behind on:
// those with an event that meets the condition changed, and the new ones with a number.
func (l *lookup) addTails(ctx context.Context, tx *ent.Tx, merchant *uuid.UUID, number, changed string) error {
	all, err := tails(ctx, tx, merchant)
	for i := 0; i < len(all) && err == nil; i++ {
		wanted, args := changed, []any{all[i].merchant, all[i].from}
		if number != "" {
			wanted, args = wanted+" OR CAST(e.order_id AS text) LIKE $3", append(args, "%"+number)
		}
		var o terms.Order
		err = store.ScanRows(ctx, tx, `SELECT id, COALESCE(recipient, ''), COALESCE(recipient_phone, ''), COALESCE(tracking_number, '') FROM orders
			WHERE id IN (SELECT e.order_id FROM order_events e WHERE e.merchant_id = $1 AND e.position > $2 AND (`+wanted+`))`, args, func() {
			has := o.Terms()
			if slices.ContainsFunc(l.readings, func(r terms.Reading) bool { return r.Matches(has) }) {
				l.named = append(l.named, o.ID)
			} else {
				l.outdated = append(l.outdated, o.ID)
			}
		}, &o.ID, &o.Recipient, &o.Phone, &o.Tracking)
	}
	return err
}

// byOrder is a predicate that starts from each order.
func (l lookup) byOrder(orders *sql.Selector) {
	id := orders.C(entorder.FieldID)
	fits := make([]*sql.Predicate, len(l.readings))
	for i, reading := range l.readings {
		fits[i] = hasTerms(id, reading)
	}
	orders.Where(sql.Or(isAmong(id, l.named), sql.And(sql.Not(isAmong(id, l.outdated)), sql.Or(fits...))))
}

func hasTerms(orderID string, all []terms.Term) *sql.Predicate {
	return sql.P(func(b *sql.Builder) {
		// Adding nothing keeps a planner off the index of terms, where a common one has many rows.
		b.WriteString("(SELECT COUNT(*) FROM order_terms own WHERE own.order_id = " + orderID + " AND own.term + 0 IN (")
		for i, term := range all {
			if i > 0 {
				b.Comma()
			}
			b.Arg(int64(term))
		}
		b.WriteString(")) = " + strconv.Itoa(len(all)))
	})
}

func isAmong(column string, ids []uuid.UUID) *sql.Predicate {
	return sql.P(func(b *sql.Builder) {
		before, after, _ := strings.Cut(terms.IDs(b.Dialect() == dialect.Postgres, "?"), "?")
		b.WriteString(column + " IN (" + before).Arg(terms.JSON(ids)).WriteString(after + ")")
	})
}
