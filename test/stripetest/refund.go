package stripetest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// Refund is a refund at one moment.
type Refund struct {
	ID string
	// Status is pending, succeeded or failed.
	Status string
	Amount int64
	// Dashboard says whether RefundInDashboard made it.
	Dashboard bool
}

type refund struct {
	Refund
	stamp
	paid     *session
	reason   string
	metadata map[string]string
}

// Refunds returns a session's refunds, oldest first, with those that failed.
func (s *Server) Refunds(name string) []Refund {
	defer s.lock()()
	var all []Refund
	for _, made := range s.named(name).refunds {
		all = append(all, made.Refund)
	}
	return all
}

// HoldRefunds says whether new refunds stay pending until FinishRefund, or succeed at once.
func (s *Server) HoldRefunds(hold bool) {
	defer s.lock()()
	s.holdRefunds = hold
}

// SetShortBalance says whether new refunds fail at once for want of funds, as Alipay's and WeChat Pay's do.
func (s *Server) SetShortBalance(short bool) {
	defer s.lock()()
	s.shortBalance = short
}

// FinishRefund lets a session's newest refund succeed or fail. As at Stripe, one that has succeeded can still fail.
func (s *Server) FinishRefund(name string, succeed bool) {
	s.FinishNthRefund(name, len(s.Refunds(name))-1, succeed)
}

// FinishNthRefund is FinishRefund for the refund at an index of Refunds.
func (s *Server) FinishNthRefund(name string, index int, succeed bool) {
	defer s.lock()()
	switch made := s.named(name).refunds; {
	case index < 0 || index >= len(made):
		s.t.Errorf("stripetest: %s has no such refund", name)
	case succeed:
		made[index].Status = "succeeded"
	default:
		made[index].Status = "failed"
	}
}

// RefundInDashboard refunds an amount without seckill's knowledge, and reports whether Stripe allowed it.
func (s *Server) RefundInDashboard(name string, amount int64) bool {
	defer s.lock()()
	paid := s.named(name)
	if _, refused := paid.refuseRefund(amount); refused {
		return false
	}
	s.addRefund(paid, amount, map[string]string{}).Dashboard = true
	return true
}

// unrefunded is what was paid, less the refunds that have not failed.
func (s *session) unrefunded() int64 {
	if !s.Paid {
		return 0
	}
	left := s.Amount
	for _, made := range s.refunds {
		if made.Status != "failed" {
			left -= made.Amount
		}
	}
	return left
}

func (s *session) refuseRefund(amount int64) (why reply, refused bool) {
	switch left := s.unrefunded(); {
	case !s.Paid:
		return failure(http.StatusBadRequest, "", "payment_intent"), true
	case slices.ContainsFunc(s.disputes, (*dispute).withdrawn):
		return failure(http.StatusBadRequest, "charge_disputed", ""), true
	case left <= 0:
		return failure(http.StatusBadRequest, "charge_already_refunded", ""), true
	case amount < 1:
		return failure(http.StatusBadRequest, "parameter_invalid_integer", "amount"), true
	case amount > left:
		return failure(http.StatusBadRequest, "", "amount"), true
	}
	return reply{}, false
}

func (s *Server) addRefund(paid *session, amount int64, metadata map[string]string) *refund {
	id := fmt.Sprintf("re_%s_%d", paid.ID, len(paid.refunds)+1)
	made := &refund{Refund: Refund{ID: id, Status: "succeeded", Amount: amount}, stamp: s.stamp(id), paid: paid, metadata: metadata}
	if s.holdRefunds {
		made.Status = "pending"
	}
	if s.shortBalance {
		made.Status, made.reason = "failed", "insufficient_funds"
	}
	paid.refunds = append(paid.refunds, made)
	paid.account.refunds = append(paid.account.refunds, made)
	return made
}

func (s *Server) createRefund(a *account, r *http.Request) reply {
	paid := s.find(a, r.Form.Get("payment_intent"))
	if paid == nil {
		return failure(http.StatusBadRequest, "resource_missing", "payment_intent")
	}
	amount := paid.unrefunded()
	if r.Form.Has("amount") {
		amount, _ = strconv.ParseInt(r.Form.Get("amount"), 10, 64)
	}
	if why, refused := paid.refuseRefund(amount); refused {
		return why
	}
	return success(s.addRefund(paid, amount, mapIn(r.Form, "metadata")).object())
}

func (s *Server) listRefunds(a *account, r *http.Request) reply {
	intent := r.Form.Get("payment_intent")
	if intent == "" {
		return page(s, r, a.refunds)
	}
	paid := s.find(a, intent)
	if paid == nil {
		return failure(http.StatusBadRequest, "resource_missing", "payment_intent")
	}
	return page(s, r, paid.refunds)
}

func (r *refund) object() object {
	return object{
		"id": r.ID, "object": "refund", "status": r.Status, "amount": r.Amount, "currency": r.paid.Currency,
		"payment_intent": r.paid.IntentID, "charge": r.paid.chargeID(), "failure_reason": r.reason,
		"metadata": r.metadata, "created": r.created.Unix(),
	}
}
