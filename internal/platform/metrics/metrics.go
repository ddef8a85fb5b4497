// Package metrics holds what the services count for Prometheus. Every series
// is made at start-up, so a label never takes a caller's text, and counting is
// an atomic add. docs/monitoring.md describes each.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"seckill/internal/platform/fault"
)

// Process has the series of this package and of the Go runtime.
var Process = prometheus.NewRegistry()

var made = promauto.With(Process)

func init() {
	Process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
}

// The answers that are not refusals.
const (
	OK      fault.Code = "OK"
	Queued  fault.Code = "QUEUED"
	Ordered fault.Code = "ORDERED"
)

var (
	answers = counters("seckill_answers_total", "Answers to requestPath and purchase, other than top-level errors.", "call", "code")

	// PathAnswers counts the answers to requestPath.
	PathAnswers = newTally(answers.MustCurryWith(prometheus.Labels{"call": "requestPath"}),
		fault.SoldOut, OK, fault.NotStarted, fault.Paused, fault.Ended, fault.NotFound, fault.LineOnly, fault.VariantSoldOut, fault.InvalidInput,
		fault.CaptchaRequired, fault.InvalidCaptcha, fault.CaptchaExpired, fault.CaptchaUsed, fault.CaptchaWrong,
		fault.PassRequired, fault.InvalidPass, fault.Disqualified)
	// PurchaseAnswers counts the answers to purchase.
	PurchaseAnswers = newTally(answers.MustCurryWith(prometheus.Labels{"call": "purchase"}),
		Queued, fault.SoldOut, Ordered, fault.LimitReached, fault.NotEnoughStock, fault.VariantSoldOut, fault.NotStarted, fault.Paused, fault.Ended,
		fault.InvalidPath, fault.PathExpired, fault.Interrupted, fault.Disqualified, fault.NotFound, fault.InvalidInput)
	// Errors counts the top-level errors of every operation.
	Errors = newTally(counters("seckill_errors_total", "Top-level errors of GraphQL operations.", "code"),
		fault.Busy, fault.RateLimited, fault.Unavailable, fault.Internal, fault.Unauthenticated, fault.Forbidden,
		fault.BadUserInput, fault.NotFound)

	// Orders counts the orders that a commit gave a status. A new one is UNPAID.
	Orders = newTally(counters("seckill_orders_total", "Orders that entered a status.", "status"),
		"UNPAID", "EXPIRED", "PAID", "HELD", "CANCELLED", "SHIPPED", "COMPLETED", "REFUNDED")
	// Refusals counts the refusals that the ledger stored.
	Refusals = newTally(counters("seckill_refusals_total", "Purchases that were, or may have been, queued and ended as REFUSED.", "code"),
		fault.SoldOut, fault.LimitReached, fault.NotEnoughStock, fault.VariantSoldOut, fault.Interrupted, fault.Ended, fault.Paused, fault.PathExpired,
		fault.Disqualified)

	// FailedRefunds and RefusedPayments count what a provider would not do, and a merchant must see to.
	FailedRefunds   = made.NewCounter(prometheus.CounterOpts{Name: "seckill_refunds_failed_total", Help: "Refunds that were given up on."})
	RefusedPayments = made.NewCounter(prometheus.CounterOpts{Name: "seckill_payments_refused_total", Help: "Payments that the provider would not open."})

	// Disputes counts an inquiry again when it becomes a dispute.
	Disputes = made.NewCounter(prometheus.CounterOpts{Name: "seckill_disputes_total", Help: "Inquiries and disputes that buyers' banks have opened."})

	// Gate and Fallback are the two ways to the ledger.
	Gate, Fallback = newRoute("gate"), newRoute("fallback")

	// DroppedLines counts what the log had no room for.
	DroppedLines = made.NewCounter(prometheus.CounterOpts{Name: "seckill_log_lines_dropped_total", Help: "Lines of the log that were dropped, as its reader was too slow."})

	// Subscriptions is how many are open.
	Subscriptions = made.NewGauge(prometheus.GaugeOpts{Name: "seckill_subscriptions", Help: "Open GraphQL subscriptions."})

	rounds = counters("seckill_worker_rounds_total", "Finished rounds of a background worker.", "worker", "result")
)

// Rounds returns the counters of a worker's rounds.
func Rounds(worker string) (ok, failed prometheus.Counter) {
	return rounds.WithLabelValues(worker, "ok"), rounds.WithLabelValues(worker, "failed")
}

func counters(name, help string, labels ...string) *prometheus.CounterVec {
	return made.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}
