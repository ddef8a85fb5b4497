package stripetest

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
)

const (
	// MinAmount is the smallest payment, and MinYuan the same after conversion, as the account settles in USD.
	MinAmount, MinYuan = 50, 360
	// UnsupportedCurrency is one that the account does not take.
	UnsupportedCurrency = "KPW"
)

// Session is a Checkout session at one moment, in Stripe's words and units.
type Session struct {
	ID, URL string
	// Status is open, complete or expired.
	Status     string
	Paid       bool
	Amount     int64
	Currency   string
	SuccessURL string
	// Order is what the session's metadata names.
	Order string
	// OffersDelayed says whether a bank debit can be chosen.
	OffersDelayed bool
	// Live says whether a live key made it.
	Live bool
	// Product and Quantity are what the pay page shows.
	Product  string
	Quantity int64
	// IntentID is the id that the payment intent has once the buyer has tried to pay.
	IntentID string
	// Description and IntentMetadata are what the dashboard shows of the payment.
	Description              string
	Metadata, IntentMetadata map[string]string
}

type session struct {
	Session
	stamp
	account *account
	// intent is the status of the payment intent, which exists once the buyer has tried to pay.
	intent   string
	refunds  []*refund
	disputes []*dispute
}

// Sessions returns all sessions, oldest first.
func (s *Server) Sessions() []Session {
	defer s.lock()()
	all := make([]Session, len(s.sessions))
	for i, found := range s.sessions {
		all[i] = found.Session
	}
	return all
}

// Session returns one session. Here and in every control, a session is named by its id or its URL.
func (s *Server) Session(name string) Session {
	defer s.lock()()
	return s.named(name).Session
}

// Pay pays a session, and reports whether it was still open.
func (s *Server) Pay(name string) bool { return s.PayAmount(name, s.Session(name).Amount) }

// PayAmount is Pay for another amount than was asked for.
func (s *Server) PayAmount(name string, amount int64) bool {
	defer s.lock()()
	found := s.named(name)
	if found.Status != "open" {
		return false
	}
	found.Status, found.intent, found.Paid, found.Amount = "complete", "succeeded", true, amount
	return true
}

// PayDelayed completes a session by a method whose result comes with
// FinishDelayed, and reports whether it was still open.
func (s *Server) PayDelayed(name string) bool {
	defer s.lock()()
	found := s.named(name)
	if found.Status != "open" {
		return false
	}
	found.Status, found.intent = "complete", "processing"
	return true
}

// FinishDelayed lets a delayed payment succeed or fail.
func (s *Server) FinishDelayed(name string, succeed bool) {
	defer s.lock()()
	switch found := s.named(name); {
	case found.intent != "processing":
		s.t.Errorf("stripetest: %s has no delayed payment", name)
	case succeed:
		found.intent, found.Paid = "succeeded", true
	default:
		found.intent = "requires_payment_method"
	}
}

// Decline has a card declined, which leaves the session open.
func (s *Server) Decline(name string) {
	defer s.lock()()
	if found := s.named(name); found.Status == "open" {
		found.intent = "requires_payment_method"
	}
}

// SetManagedPayments says whether the account has Managed Payments on, as it has at first. It then refuses a session with
// an inline price, unless the request turns them off.
func (s *Server) SetManagedPayments(on bool) {
	defer s.lock()()
	s.managed = on
}

// AddPaid adds n paid copies of a session without a request. For each, metadata gives the entries that differ.
func (s *Server) AddPaid(like string, n int, metadata func(i int) map[string]string) {
	defer s.lock()()
	model := s.named(like)
	for i := range n {
		asked := model.Session
		asked.Metadata = maps.Clone(model.Metadata)
		maps.Copy(asked.Metadata, metadata(i))
		added := s.addSession(model.account, asked)
		added.Status, added.intent, added.Paid = "complete", "succeeded", true
	}
}

func (s *Server) addSession(a *account, asked Session) *session {
	mode := "test"
	if a.live {
		mode = "live"
	}
	asked.ID = fmt.Sprintf("cs_%s_%d", mode, len(s.sessions)+1)
	asked.URL, asked.IntentID = s.URL+"/pay/"+asked.ID, "pi"+strings.TrimPrefix(asked.ID, "cs")
	asked.Status, asked.Live, asked.Order = "open", a.live, asked.Metadata["seckill_order"]
	added := &session{Session: asked, stamp: s.stamp(asked.ID), account: a}
	s.sessions, a.sessions = append(s.sessions, added), append(a.sessions, added)
	s.byID[added.ID], s.byID[added.IntentID] = added, added
	return added
}

func (s *Server) find(a *account, id string) *session {
	if found := s.byID[id]; found != nil && found.account == a {
		return found
	}
	return nil
}

func (s *Server) named(name string) *session {
	if found := s.byID[path.Base(name)]; found != nil {
		return found
	}
	s.t.Errorf("stripetest: there is no session %q", name)
	return &session{account: &account{}}
}

func (s *Server) createSession(a *account, r *http.Request) reply {
	const price = "line_items[0][price_data]"
	unit, _ := strconv.ParseInt(r.Form.Get(price+"[unit_amount]"), 10, 64)
	quantity, _ := strconv.ParseInt(r.Form.Get("line_items[0][quantity]"), 10, 64)
	currency := r.Form.Get(price + "[currency]")
	switch {
	case s.managed && r.Form.Get("managed_payments[enabled]") != "false":
		return failure(http.StatusBadRequest, "", price+"[product_data][tax_code]")
	case strings.EqualFold(currency, UnsupportedCurrency):
		return failure(http.StatusBadRequest, "", price+"[currency]")
	case unit*quantity < MinAmount, currency == "cny" && unit*quantity < MinYuan:
		return failure(http.StatusBadRequest, "amount_too_small", "")
	}
	return success(s.addSession(a, Session{
		Amount: unit * quantity, Currency: currency, SuccessURL: r.Form.Get("success_url"),
		OffersDelayed: !strings.Contains(r.Form.Encode(), "=sepa_debit"),
		Product:       r.Form.Get(price + "[product_data][name]"), Quantity: quantity,
		Description: r.Form.Get("payment_intent_data[description]"),
		Metadata:    mapIn(r.Form, "metadata"), IntentMetadata: mapIn(r.Form, "payment_intent_data[metadata]"),
	}).object())
}

func (s *Server) getSession(a *account, r *http.Request) reply {
	found := s.find(a, r.PathValue("id"))
	if found == nil {
		return failure(http.StatusNotFound, "resource_missing", "")
	}
	body := found.object()
	if found.intent != "" && strings.HasPrefix(r.Form.Get("expand[0]"), "payment_intent") {
		intent := object{"id": found.IntentID, "object": "payment_intent", "status": found.intent}
		if found.Paid {
			intent["latest_charge"] = found.chargeID()
			if r.Form.Get("expand[0]") == "payment_intent.latest_charge" {
				intent["latest_charge"] = found.charge()
			}
		}
		body["payment_intent"] = intent
	}
	return success(body)
}

func (s *Server) listSessions(a *account, r *http.Request) reply {
	intent := r.Form.Get("payment_intent")
	if intent == "" {
		return page(s, r, a.sessions)
	}
	var matching []*session
	if found := s.find(a, intent); found != nil && found.intent != "" {
		matching = append(matching, found)
	}
	return page(s, r, matching)
}

func (s *Server) expireSession(a *account, r *http.Request) reply {
	found := s.find(a, r.PathValue("id"))
	switch {
	case found == nil:
		return failure(http.StatusNotFound, "resource_missing", "")
	case found.Status != "open":
		return failure(http.StatusBadRequest, "", "")
	}
	found.Status = "expired"
	return success(found.object())
}

func (s *session) chargeID() string { return "ch" + strings.TrimPrefix(s.ID, "cs") }

func (s *session) charge() object {
	return object{
		"id": s.chargeID(), "object": "charge", "payment_intent": s.IntentID, "amount": s.Amount, "currency": s.Currency,
		"amount_refunded": s.Amount - s.unrefunded(), "refunded": s.unrefunded() == 0, "disputed": len(s.disputes) > 0,
		"metadata": s.IntentMetadata, "created": s.created.Unix(), "livemode": s.Live,
	}
}

func (s *session) object() object {
	body := object{
		"id": s.ID, "object": "checkout.session", "status": s.Status, "payment_status": "unpaid",
		"amount_total": s.Amount, "currency": s.Currency, "metadata": s.Metadata, "created": s.created.Unix(),
		"livemode": s.Live,
	}
	if s.Status == "open" {
		body["url"] = s.URL
	}
	if s.Paid {
		body["payment_status"] = "paid"
	}
	if s.intent != "" {
		body["payment_intent"] = s.IntentID
	}
	return body
}

func mapIn(form url.Values, name string) map[string]string {
	metadata := map[string]string{}
	for field := range form {
		if key, ok := strings.CutPrefix(field, name+"["); ok {
			metadata[strings.TrimSuffix(key, "]")] = form.Get(field)
		}
	}
	return metadata
}
