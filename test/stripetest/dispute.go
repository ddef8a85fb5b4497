package stripetest

import (
	"fmt"
	"net/http"
	"slices"
)

// The statuses of a dispute. The first three are an inquiry's, which moves no money.
const (
	InquiryNeedsResponse = "warning_needs_response"
	InquiryUnderReview   = "warning_under_review"
	InquiryClosed        = "warning_closed"
	NeedsResponse        = "needs_response"
	UnderReview          = "under_review"
	Won                  = "won"
	Lost                 = "lost"
	Prevented            = "prevented"
)

// Dispute is a dispute at one moment.
type Dispute struct {
	ID, Status string
	Amount     int64
}

type dispute struct {
	Dispute
	stamp
	paid *session
}

// Disputes returns a session's disputes, oldest first.
func (s *Server) Disputes(name string) []Dispute {
	defer s.lock()()
	var all []Dispute
	for _, opened := range s.named(name).disputes {
		all = append(all, opened.Dispute)
	}
	return all
}

// Dispute has the buyer dispute the whole of a payment, as a bank may even after a refund, and returns the dispute's id.
func (s *Server) Dispute(name string, inquiry bool) string {
	return s.DisputeAmount(name, inquiry, s.Session(name).Amount)
}

// DisputeAmount is Dispute for a part of the payment.
func (s *Server) DisputeAmount(name string, inquiry bool, amount int64) string {
	defer s.lock()()
	paid := s.named(name)
	if !paid.Paid {
		s.t.Errorf("stripetest: %s is not paid", name)
		return ""
	}
	id := fmt.Sprintf("du_%s_%d", paid.ID, len(paid.disputes)+1)
	opened := &dispute{Dispute{id, NeedsResponse, amount}, s.stamp(id), paid}
	if inquiry {
		opened.Status = InquiryNeedsResponse
	}
	paid.disputes = append(paid.disputes, opened)
	paid.account.disputes = append(paid.account.disputes, opened)
	return id
}

// MoveDispute gives a session's newest dispute another status.
func (s *Server) MoveDispute(name, status string) {
	defer s.lock()()
	statuses := []string{InquiryNeedsResponse, InquiryUnderReview, InquiryClosed, NeedsResponse, UnderReview, Won, Lost, Prevented}
	switch opened := s.named(name).disputes; {
	case len(opened) == 0:
		s.t.Errorf("stripetest: %s has no dispute", name)
	case !slices.Contains(statuses, status):
		s.t.Errorf("stripetest: %q is no status of a dispute", status)
	default:
		opened[len(opened)-1].Status = status
	}
}

func (s *Server) listDisputes(a *account, r *http.Request) reply {
	intent := r.Form.Get("payment_intent")
	if intent == "" {
		return page(s, r, a.disputes)
	}
	paid := s.find(a, intent)
	if paid == nil {
		return failure(http.StatusBadRequest, "resource_missing", "payment_intent")
	}
	return page(s, r, paid.disputes)
}

// withdrawn reports whether the bank has the money.
func (d *dispute) withdrawn() bool {
	return d.Status == NeedsResponse || d.Status == UnderReview || d.Status == Lost
}

func (d *dispute) object() object {
	return object{
		"id": d.ID, "object": "dispute", "status": d.Status, "amount": d.Amount, "currency": d.paid.Currency,
		"payment_intent": d.paid.IntentID, "charge": d.paid.chargeID(), "reason": "fraudulent",
		"is_charge_refundable": !d.withdrawn(), "created": d.created.Unix(), "livemode": d.paid.Live,
	}
}
