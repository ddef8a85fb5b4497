package stripe

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	api "github.com/stripe/stripe-go/v85"

	"seckill/internal/payment"
	"seckill/internal/platform/logs"
)

const (
	webhookPath = "/payments/stripe/webhook"

	maxEventBytes = 512 << 10
	eventTimeout  = 10 * time.Second
)

// Routes adds the webhook.
func (p *Provider) Routes(mux *http.ServeMux, notify payment.Notify, log *slog.Logger) {
	mux.HandleFunc("POST "+webhookPath, func(w http.ResponseWriter, r *http.Request) { p.receive(w, r, notify, log) })
}

func (p *Provider) receive(w http.ResponseWriter, r *http.Request, notify payment.Notify, log *slog.Logger) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(eventTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxEventBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "The event is too large.", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil || api.ValidatePayload(body, r.Header.Get("Stripe-Signature"), p.webhookSecret, api.WithTolerance(api.WebhookDefaultTolerance)) != nil {
		http.Error(w, "The signature is missing, wrong or more than five minutes old.", http.StatusBadRequest)
		return
	}
	_ = control.SetReadDeadline(time.Time{})

	notice, ours := noticeIn(body)
	if !ours {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), eventTimeout)
	defer cancel()
	if err := notify(ctx, notice); err != nil {
		log.WarnContext(ctx, "a Stripe event must be sent again", logs.Request(r), slog.Any("payment", notice.ID), slog.Any("error", err))
		http.Error(w, "Send the event again.", http.StatusServiceUnavailable)
	}
}

// noticeIn reads only fields that every API version has, so the endpoint may be set to any.
func noticeIn(body []byte) (notice payment.Notice, ours bool) {
	var event struct {
		Type    string
		Created int64
		Data    struct{ Object eventObject }
	}
	if json.Unmarshal(body, &event) != nil {
		return notice, false
	}
	subject := event.Data.Object
	intent, currency := &api.PaymentIntent{ID: subject.PaymentIntent}, api.Currency(subject.Currency)
	switch {
	case slices.Contains(sessionEvents, event.Type):
		notice = sessionNotice(&api.CheckoutSession{
			ID: subject.ID, Metadata: subject.Metadata, PaymentIntent: intent, AmountTotal: subject.AmountTotal, Currency: currency,
			Status: api.CheckoutSessionStatus(subject.Status), PaymentStatus: api.CheckoutSessionPaymentStatus(subject.PaymentStatus),
		})
	case strings.HasPrefix(event.Type, "refund."), event.Type == "charge.refund.updated":
		notice = refundNotice(&api.Refund{
			ID: subject.ID, Metadata: subject.Metadata, PaymentIntent: intent, Amount: subject.Amount, Currency: currency,
			Status: api.RefundStatus(subject.Status), FailureReason: api.RefundFailureReason(subject.FailureReason),
		})
	case strings.HasPrefix(event.Type, "charge.dispute."):
		notice = disputeNotice(&api.Dispute{
			ID: subject.ID, PaymentIntent: intent, Amount: subject.Amount, Currency: currency,
			Status: api.DisputeStatus(subject.Status), BalanceTransactions: make([]*api.BalanceTransaction, len(subject.BalanceTransactions)),
		})
	case event.Type == "charge.refunded":
		notice = noticeFor(subject.Metadata)
		notice.Returned, notice.Intent = true, intent.ID
	}
	if notice.At = (time.Time{}); event.Created > 0 {
		notice.At = time.Unix(event.Created, 0)
	}
	if notice.Returned {
		return notice, notice.Intent != ""
	}
	return notice, notice.ID != uuid.Nil
}

var sessionEvents = []string{
	"checkout.session.completed", "checkout.session.expired", "checkout.session.async_payment_succeeded", "checkout.session.async_payment_failed",
}

// eventObject is a session, a refund, a dispute or a charge.
type eventObject struct {
	ID, Status, Currency string
	Amount               int64
	Metadata             map[string]string
	PaymentStatus        string            `json:"payment_status"`
	PaymentIntent        string            `json:"payment_intent"`
	AmountTotal          int64             `json:"amount_total"`
	FailureReason        string            `json:"failure_reason"`
	BalanceTransactions  []json.RawMessage `json:"balance_transactions"`
}
