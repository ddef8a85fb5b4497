package sim

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"seckill/test/check"
)

// readFeed is also how the merchant hears of orders that no reply has shown.
func (a *actor) readFeed() {
	of := oneOf(a.day, a.merchants...)
	told := a.readPage(a.asMerchant(of), of.id, of.cursor, of.lastEvent, oneOf(a.day, 3, 50))
	if events := told.call.Events; len(events) > 0 {
		of.cursor, of.lastEvent = told.FeedEventConnection.PageInfo.EndCursor, events[len(events)-1].ID
	}
	for _, e := range told.call.Events {
		if a.order(e.Order) == nil {
			a.readOrder(a.asMerchant(of), e.Order)
		}
	}
}

func (a *actor) readPage(by *session, merchant, cursor, lastEvent string, size int) reply {
	return a.call(by, request{
		Call: check.Call{Field: "orderEvents", Targets: []string{merchant}, After: lastEvent},
		args: vars{"merchantId": merchant, "after": orNull(cursor), "first": size},
	})
}

// receiver is the endpoint of one webhook.
type receiver struct {
	merchant *merchant
	began    time.Time

	mu sync.Mutex
	check.Webhook
	// refusals is how many more messages it turns away.
	refusals int
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var message struct {
		Type string
		Data struct {
			Events []struct {
				ID, Kind string
				At       time.Time
				Sale     identified
			}
		}
	}
	err := json.NewDecoder(request.Body).Decode(&message)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil || r.refusals > 0 {
		r.refusals--
		// This is longer than the program's own first waits, which it draws by chance.
		w.Header().Set("Retry-After", "9")
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if message.Type == "sale.events" {
		for _, e := range message.Data.Events {
			r.Heard = append(r.Heard, check.SaleEvent{ID: e.ID, Sale: e.Sale.ID, Kind: e.Kind, At: e.At.Sub(r.began), Behind: len(r.Messages)})
		}
		return
	}
	var ids []string
	for _, event := range message.Data.Events {
		ids = append(ids, event.ID)
	}
	r.Messages = append(r.Messages, ids)
}

// has reports whether the receiver has got an event, or is excused from it.
func (r *receiver) has(event string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Deleted || slices.ContainsFunc(r.Messages, func(ids []string) bool { return slices.Contains(ids, event) })
}

// awaitsAnEnd reports whether the receiver has still to hear that one of its merchant's sales has ended.
func (r *receiver) awaitsAnEnd(sales []*sale) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.SaleEvents && !r.Deleted && slices.ContainsFunc(sales, func(s *sale) bool {
		return s.goods.merchant == r.merchant && s.Review == "APPROVED" &&
			!slices.ContainsFunc(r.Heard, func(e check.SaleEvent) bool { return e.Sale == s.ID && e.Kind == "ENDED" })
	})
}

func (a *actor) manageWebhooks() {
	hook := pick(a.day, a.webhooks, func(r *receiver) bool { return !r.Deleted })
	if hook == nil || a.chance(15) {
		a.createWebhook(oneOf(a.day, a.merchants...))
		return
	}
	about := check.Call{Field: oneOf(a.day, "rotateWebhookSecret", "replayWebhook", "replayWebhook", "deleteWebhook", ""), Targets: []string{hook.Merchant}}
	switch about.Field {
	case "":
		hook.mu.Lock()
		hook.refusals = 1
		hook.mu.Unlock()
	case "replayWebhook":
		a.call(a.asMerchant(hook.merchant), request{Call: about, args: vars{"id": hook.ID}})
	default:
		hook.Deleted = hook.Deleted || about.Field == "deleteWebhook"
		a.call(a.asOperator(), request{Call: about, args: vars{"id": hook.ID}})
	}
}

func (a *actor) createWebhook(of *merchant) {
	name, hook := a.names.next("endpoint"), &receiver{merchant: of, began: a.history.Began}
	hook.SaleEvents = a.chance(60)
	a.receivers.Store(name, hook)
	told := a.call(a.asOperator(), request{
		Call: check.Call{Field: "createWebhook", Targets: []string{of.id}}, once: true,
		args: vars{"input": vars{"merchantId": of.id, "url": endpointsURL + "/webhooks/" + name, "after": of.start, "saleEvents": hook.SaleEvents}},
	})
	if told.call.Succeeded() {
		hook.ID, hook.Merchant = a.names.of("webhook", told.Webhook.ID), of.id
		a.webhooks = append(a.webhooks, hook)
	}
}
