package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
)

// checkout takes an order's money in the shop's own way, and tells seckill. It is safe to repeat.
type checkout struct {
	api        seckill
	customers  *issuer
	storefront string
}

type payable struct {
	ID    string
	Total object
	Buyer struct{ ExternalID string }
}

// ServeHTTP is the checkout of an app.
func (c checkout) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	customer, err := c.customers.customer(r)
	if err != nil {
		http.Error(w, "log in first", http.StatusUnauthorized)
		return
	}
	if order := c.find(w, r, customer, r.FormValue("order")); order != nil && c.charge(w, r, order) {
		writeJSON(w, object{"receipt": order.receipt()})
	}
}

// page is where --checkout-url leads.
func (c checkout) page(w http.ResponseWriter, r *http.Request, customer string) {
	switch order := c.find(w, r, customer, r.PathValue("order")); {
	case order == nil:
	case r.Method != http.MethodPost:
		page{Title: "Checkout", Button: fmt.Sprint("Pay ", order.Total["amount"], " ", order.Total["currency"])}.show(w)
	case c.charge(w, r, order):
		http.Redirect(w, r, c.storefront+"#/orders/"+order.ID, http.StatusSeeOther)
	}
}

// find returns the customer's order, or answers the request. The total and the owner come from seckill, never from the browser.
func (c checkout) find(w http.ResponseWriter, r *http.Request, customer, id string) *payable {
	var found struct{ Order *payable }
	err := c.api.query(r.Context(), `query($id: ID!) { order(id: $id) { id total { amount currency } buyer { externalId } } }`,
		object{"id": id}, &found)
	if failed, ok := errors.AsType[failure](err); err != nil && (!ok || failed.Extensions.Code != "BAD_USER_INPUT") {
		tryAgain(w, err)
		return nil
	}
	order := found.Order
	if order == nil || order.Buyer.ExternalID != customer {
		http.Error(w, "order names no order of yours", http.StatusNotFound)
		return nil
	}
	return order
}

func (p *payable) receipt() string { return "receipt-" + p.ID }

// charge reports whether the order is paid, and answers the request if it is not.
func (c checkout) charge(w http.ResponseWriter, r *http.Request, order *payable) bool {
	// A real shop charges the total here, with the order's id as the idempotency key.
	refused, err := c.api.mutate(r.Context(), `mutation($id: ID!, $reference: String!, $amount: MoneyInput!) {
		result: markOrderPaid(id: $id, reference: $reference, amount: $amount) { userErrors { code message } } }`,
		object{"id": order.ID, "reference": order.receipt(), "amount": order.Total})
	switch {
	case err != nil:
		tryAgain(w, err)
	case refused != nil:
		// ORDER_RELEASED, most likely. A real shop refunds the charge here.
		http.Error(w, refused.Code+": "+refused.Message, http.StatusConflict)
	}
	return err == nil && refused == nil
}

func tryAgain(w http.ResponseWriter, err error) {
	slog.Warn("a call to seckill failed", "error", err)
	http.Error(w, "try again", http.StatusServiceUnavailable)
}
