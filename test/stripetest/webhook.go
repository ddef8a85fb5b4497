package stripetest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// The types of event.
const (
	Completed           = "checkout.session.completed"
	Expired             = "checkout.session.expired"
	DelayedSucceeded    = "checkout.session.async_payment_succeeded"
	DelayedFailed       = "checkout.session.async_payment_failed"
	RefundUpdated       = "refund.updated"
	RefundFailed        = "refund.failed"
	RefundCreated       = "refund.created"
	ChargeRefunded      = "charge.refunded"
	ChargeRefundUpdated = "charge.refund.updated"
	DisputeCreated      = "charge.dispute.created"
	DisputeUpdated      = "charge.dispute.updated"
	DisputeClosed       = "charge.dispute.closed"
	FundsWithdrawn      = "charge.dispute.funds_withdrawn"
	FundsReinstated     = "charge.dispute.funds_reinstated"
)

// Send posts an event to the webhook at url, and returns the status of the reply.
func (s *Server) Send(url, eventType, name string) int {
	body := s.Event(eventType, name)
	return s.Post(url, body, Sign(body, WebhookSecret, time.Now()))
}

// SendForged is Send with a signature by another secret.
func (s *Server) SendForged(url, eventType, name string) int {
	body := s.Event(eventType, name)
	return s.Post(url, body, Sign(body, "whsec_other", time.Now()))
}

// Event returns an event about a session as it is now, or about its charge, newest refund or newest dispute.
// Its API version is not the library's, as is usual for an endpoint that was set up earlier.
func (s *Server) Event(eventType, name string) []byte { return s.EventAt(eventType, name, time.Now()) }

// EventAt is Event with another time of creation, as an event has that Stripe sends again.
func (s *Server) EventAt(eventType, name string, created time.Time) []byte {
	defer s.lock()()
	found := s.named(name)
	var subject object
	switch {
	case strings.HasPrefix(eventType, "refund."), eventType == ChargeRefundUpdated:
		subject = newest(found.refunds)
	case strings.HasPrefix(eventType, "charge.dispute."):
		subject = newest(found.disputes)
	case strings.HasPrefix(eventType, "charge."):
		subject = found.charge()
	default:
		subject = found.object()
	}
	if subject == nil {
		s.t.Errorf("stripetest: %s has nothing for %s to be about", name, eventType)
		return nil
	}
	s.events++
	body, _ := json.Marshal(object{
		"id": fmt.Sprint("evt_", s.events), "object": "event", "api_version": "2023-10-16",
		"created": created.Unix(), "livemode": found.Live, "type": eventType, "data": object{"object": subject},
	})
	return body
}

func newest[T listed](oldestFirst []T) object {
	if len(oldestFirst) == 0 {
		return nil
	}
	return oldestFirst[len(oldestFirst)-1].object()
}

// Sign returns the Stripe-Signature header of a body.
func Sign(body []byte, secret string, at time.Time) string {
	mac := hmac.New(sha256.New, []byte(secret))
	_, _ = fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	return fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil))
}

// Post sends any body with any signature, and returns the status of the reply, or 0 if there was none.
func (s *Server) Post(url string, body []byte, signature string) int {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		s.t.Errorf("stripetest: %v", err)
		return 0
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Stripe-Signature", signature)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		s.t.Logf("stripetest: %v", err)
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
