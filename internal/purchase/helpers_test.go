package purchase_test

import (
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/internal/entry"
	"seckill/internal/platform/fault"
	"seckill/internal/purchase"
	"seckill/test/fixture"
)

// These stand among refusal codes for the two other answers.
const (
	queued  fault.Code = "QUEUED"
	ordered fault.Code = "ORDERED"
)

// path is a buyer with a way into a sale.
type path struct {
	sale, buyer uuid.UUID
	token       string
}

func requestPath(t fixture.T, shop *fixture.Shop, sale *ent.Sale, buyer uuid.UUID) (path, error) {
	issued, err := shop.Purchases.RequestPath(t.Context(), sale.ID, entry.Request{Caller: fixture.As(buyer)})
	return path{sale.ID, buyer, issued.Token}, err
}

func newPath(t fixture.T, shop *fixture.Shop, sale *ent.Sale) path {
	t.Helper()
	p, err := requestPath(t, shop, sale, shop.Buyer())
	require.NoError(t, err)
	return p
}

func (p path) buy(t fixture.T, shop *fixture.Shop, quantity int) (purchase.Purchase, error) {
	return shop.Purchases.Buy(t.Context(), fixture.As(p.buyer),
		purchase.Request{Sale: p.sale, Path: p.token, Quantity: quantity, Channel: order.ChannelWeb})
}

func (p path) result(t fixture.T, shop *fixture.Shop, id string) (purchase.Purchase, error) {
	return shop.Purchases.Result(t.Context(), fixture.As(p.buyer), id)
}

// told is what the buyer hears.
func told(p purchase.Purchase, err error) fault.Code {
	switch {
	case fault.As(err) != nil:
		return fault.As(err).Code
	case err != nil:
		return fault.Internal + fault.Code(": "+err.Error())
	case p.Order != nil:
		return ordered
	case p.Refusal != nil:
		return p.Refusal.Code
	default:
		return queued
	}
}
