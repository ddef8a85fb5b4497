package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// webhook hands each event to the part of the shop that wants its type of message.
type webhook struct {
	verifier *standardwebhooks.Webhook
	byType   map[string]func(context.Context, event) error

	mu sync.Mutex
	// handled holds the ids of events, since any event may come more than once. A real shop keeps them in a database.
	handled map[string]bool
}

// event has an Order or a Sale.
type event struct {
	ID, Kind string
	Sale     struct{ ID, Admission string }
	Order    struct {
		ID, Status, SKU, GoodsName string
		Quantity, Version          int
		Address                    *struct{ Recipient, Phone, Address string }
	}
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || h.verifier.Verify(body, r.Header) != nil {
		http.Error(w, "the signature is wrong", http.StatusUnauthorized)
		return
	}
	var message struct {
		Type string
		Data struct{ Events []event }
	}
	if err := json.Unmarshal(body, &message); err != nil {
		http.Error(w, "the body is not a message", http.StatusBadRequest)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	handle := h.byType[message.Type]
	for _, e := range message.Data.Events {
		if handle == nil || h.handled[e.ID] {
			continue
		}
		if err := handle(r.Context(), e); err != nil {
			// seckill will send the whole message again.
			tryAgain(w, err)
			return
		}
		h.handled[e.ID] = true
	}
	w.WriteHeader(http.StatusNoContent)
}
