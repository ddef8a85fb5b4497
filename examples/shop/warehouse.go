package main

import (
	"context"
	"log/slog"
)

// warehouse ships each order that is paid and has an address, whichever came first.
// An order in dispute is HELD, not PAID, and the event that frees it shows it as PAID again.
type warehouse struct {
	api seckill
	// shipped holds the ids of orders, since several events may show the same order ready. A real one keeps them in a database.
	shipped map[string]bool
}

func (h warehouse) handle(ctx context.Context, e event) error {
	order := e.Order
	if order.Status != "PAID" || order.Address == nil || h.shipped[order.ID] {
		return nil
	}
	refused, err := h.api.mutate(ctx, `mutation($id: ID!, $number: String!, $version: Int) {
		result: shipOrder(id: $id, carrier: "Example Post", trackingNumber: $number, version: $version) { userErrors { code message } } }`,
		object{"id": order.ID, "number": "EX-" + order.ID, "version": order.Version})
	switch {
	case err != nil:
		return err
	case refused != nil:
		// Refunded, held or readdressed meanwhile, which brings an event of its own.
		// Failing the message would hold up every order behind it.
		slog.Warn("not shipped", "order", order.ID, "code", refused.Code)
	default:
		h.shipped[order.ID] = true
		slog.Info("shipped", "order", order.ID, "goods", order.GoodsName, "sku", order.SKU, "quantity", order.Quantity)
	}
	return nil
}
