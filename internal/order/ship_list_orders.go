package order

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/terms"
	"seckill/internal/platform/text"
)

// listedOrders are those of the caller's that the rows of a shipping list name, or whose tracking number they have.
type listedOrders struct {
	// byName has each under its id and under its number, both as asNumber gives them.
	byName map[string][]*ent.Order
	all    []*ent.Order
}

// findListed takes a few statements however long the list is.
func findListed(ctx context.Context, tx *ent.Tx, caller access.Caller, rows []*ShipRow) (found listedOrders, err error) {
	var ids []uuid.UUID
	wanted := map[terms.Term]bool{}
	for _, r := range rows {
		if id, err := uuid.Parse(asNumber(r.Named)); err == nil {
			ids = append(ids, id)
		} else {
			wanted[terms.Number(asNumber(r.Named))] = true
		}
		if r.TrackingNumber != "" {
			wanted[terms.OfTracking(r.TrackingNumber)[0]] = true
		}
	}
	merchant, err := caller.Merchant(nil)
	if err != nil {
		return found, err
	}
	having, err := idsWithTerms(ctx, tx, merchant, wanted)
	if err != nil {
		return found, err
	}
	ofCaller := func(q *ent.SaleQuery) { q.Select(sale.FieldMerchantID) }
	orders, err := tx.Order.Query().Where(store.IDIn(entorder.FieldID, append(ids, having...))).WithSale(ofCaller).Order(entorder.ByID()).All(ctx)
	found.byName = map[string][]*ent.Order{}
	for _, o := range orders {
		if caller.Manages(o.Edges.Sale.MerchantID) {
			found.all = append(found.all, o)
			for _, name := range []string{hex.EncodeToString(o.ID[:]), asNumber(NumberOf(o.ID))} {
				found.byName[name] = append(found.byName[name], o)
			}
		}
	}
	return found, err
}

// idsWithTerms returns the orders that have some numbers or tracking numbers, and perhaps a few that no longer do.
func idsWithTerms(ctx context.Context, tx *ent.Tx, merchant *uuid.UUID, wanted map[terms.Term]bool) ([]uuid.UUID, error) {
	list := []string{"NULL"}
	for term := range wanted {
		list = append(list, strconv.FormatInt(int64(term), 10))
	}
	ids, err := scanIDs(ctx, tx, "SELECT order_id FROM order_terms WHERE term IN ("+strings.Join(list, ",")+")")
	if err != nil {
		return nil, err
	}
	behind, err := tails(ctx, tx, merchant)
	for i := 0; i < len(behind) && err == nil; i++ {
		var o terms.Order
		err = store.ScanRows(ctx, tx, `SELECT id, COALESCE(tracking_number, '') FROM orders
			WHERE id IN (SELECT order_id FROM order_events WHERE merchant_id = $1 AND position > $2)`, []any{behind[i].merchant, behind[i].from}, func() {
			if slices.ContainsFunc(o.Terms(), func(term terms.Term) bool { return wanted[term] }) {
				ids = append(ids, o.ID)
			}
		}, &o.ID, &o.Tracking)
	}
	return ids, err
}

// NumberOf returns an order's number as people see it.
func NumberOf(id uuid.UUID) string { return fmt.Sprintf("%X", id[12:]) }

// identify gives a row its order. One that is skipped need not have any.
func (l listedOrders) identify(r *ShipRow) {
	switch found := l.byName[asNumber(r.Named)]; {
	case len(found) == 1:
		r.Order = found[0]
	case r.Action == ShipSkip:
	case len(found) == 0:
		r.Refuse(fault.Because(fault.NotFound, "UNKNOWN_ORDER_NUMBER", "No order of yours has this number or id.").At(r.column))
	default:
		r.Refuse(fault.Invalid(r.column, "AMBIGUOUS_ORDER_NUMBER", "is that of more than one order; give the order's id"))
	}
}

// refuseShared stops the rows after which one tracking number would be on the orders of two buyers.
func (l listedOrders) refuseShared(rows []*ShipRow) {
	after := map[*ent.Order]string{}
	for _, r := range rows {
		if r.acts() {
			after[r.Order] = r.TrackingNumber
		}
	}
	// Two orders of different buyers are enough to name one to each.
	holders := map[string][]*ent.Order{}
	for _, o := range l.all {
		key := text.Searchable(cmp.Or(after[o], *cmp.Or(o.TrackingNumber, new(""))), nil)
		if had := holders[key]; key != "" && (had == nil || (len(had) == 1 && had[0].BuyerID != o.BuyerID)) {
			holders[key] = append(had, o)
		}
	}
	for _, r := range rows {
		if two := holders[text.Searchable(r.TrackingNumber, nil)]; r.acts() && len(two) > 1 {
			other := two[slices.IndexFunc(two, func(o *ent.Order) bool { return o.BuyerID != r.Order.BuyerID })]
			r.Refuse(fault.Invalid(colTracking, "SHARED_TRACKING_NUMBER", "is also that of order {order}, which is another buyer's", NumberOf(other.ID)))
		}
	}
}
