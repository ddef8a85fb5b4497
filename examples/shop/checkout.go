package main

import (
	"errors"
	"log/slog"
	"net/http"
)

// checkout takes an order's money in the shop's own way, and tells seckill. It is safe to repeat.
type checkout struct {
	api       seckill
	customers *issuer
}

func (c checkout) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	customer, err := c.customers.customer(r)
	if err != nil {
		http.Error(w, "log in first", http.StatusUnauthorized)
		return
	}
	// The total and the owner come from seckill, never from the browser.
	var found struct {
		Order *struct {
			ID    string
			Total object
			Buyer struct{ ExternalID string }
		}
	}
	err = c.api.query(r.Context(), `query($id: ID!) { order(id: $id) { id total { amount currency } buyer { externalId } } }`,
		object{"id": r.FormValue("order")}, &found)
	if failed, ok := errors.AsType[failure](err); err != nil && (!ok || failed.Extensions.Code != "BAD_USER_INPUT") {
		tryAgain(w, err)
		return
	}
	order := found.Order
	if order == nil || order.Buyer.ExternalID != customer {
		http.Error(w, "order names no order of yours", http.StatusNotFound)
		return
	}

	// A real shop charges the total here, with the order's id as the idempotency key.
	receipt := "receipt-" + order.ID

	refused, err := c.api.mutate(r.Context(), `mutation($id: ID!, $reference: String!, $amount: MoneyInput!) {
		result: markOrderPaid(id: $id, reference: $reference, amount: $amount) { userErrors { code message } } }`,
		object{"id": order.ID, "reference": receipt, "amount": order.Total})
	switch {
	case err != nil:
		tryAgain(w, err)
	case refused != nil:
		// ORDER_RELEASED, most likely. A real shop refunds the charge here.
		http.Error(w, refused.Code+": "+refused.Message, http.StatusConflict)
	default:
		writeJSON(w, object{"receipt": receipt})
	}
}

func tryAgain(w http.ResponseWriter, err error) {
	slog.Warn("a call to seckill failed", "error", err)
	http.Error(w, "try again", http.StatusServiceUnavailable)
}
