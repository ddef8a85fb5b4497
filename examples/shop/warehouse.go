package main

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// warehouse ships each order that is paid and has an address, whichever came first.
// An order in dispute is HELD, not PAID, and the event that frees it shows it as PAID again.
// A real one keeps its two maps in a database.
type warehouse struct {
	api      seckill
	verifier *standardwebhooks.Webhook

	mu sync.Mutex
	// handled holds the ids of events, since any event may come more than once.
	handled map[string]bool
	// shipped holds the ids of orders, since several events may show the same order ready.
	shipped map[string]bool
}

func newWarehouse(api seckill, verifier *standardwebhooks.Webhook) *warehouse {
	return &warehouse{api: api, verifier: verifier, handled: map[string]bool{}, shipped: map[string]bool{}}
}

type event struct {
	ID    string
	Order struct {
		ID, Status, SKU, GoodsName string
		Quantity, Version          int
		Address                    *struct{ Recipient, Phone, Address string }
	}
}

func (h *warehouse) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || h.verifier.Verify(body, r.Header) != nil {
		http.Error(w, "the signature is wrong", http.StatusUnauthorized)
		return
	}
	var message struct{ Data struct{ Events []event } }
	if err := json.Unmarshal(body, &message); err != nil {
		http.Error(w, "the body is not a message", http.StatusBadRequest)
		return
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range message.Data.Events {
		if h.handled[e.ID] {
			continue
		}
		if err := h.handle(r.Context(), e); err != nil {
			// seckill will send the whole message again.
			tryAgain(w, err)
			return
		}
		h.handled[e.ID] = true
	}
	w.WriteHeader(http.StatusNoContent)
}

func (h *warehouse) handle(ctx context.Context, e event) error {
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
