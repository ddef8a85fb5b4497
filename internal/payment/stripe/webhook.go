package stripe

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/google/uuid"
	api "github.com/stripe/stripe-go/v85"

	"seckill/internal/payment"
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
		log.WarnContext(ctx, "a Stripe event must be sent again", "request", r.Header.Get("X-Request-Id"), "payment", notice.ID, "error", err)
		http.Error(w, "Send the event again.", http.StatusServiceUnavailable)
	}
}

// noticeFor reads the metadata of a session or a refund, and reports whether some seckill has written it.
func noticeFor(metadata map[string]string) (payment.Notice, bool) {
	id, err := uuid.Parse(metadata[idKey])
	order, _ := uuid.Parse(metadata[orderKey])
	return payment.Notice{ID: id, Shop: metadata[shopKey], Order: order, Reference: metadata[sessionKey]}, err == nil
}

// noticeIn reads only fields that every API version has, so the endpoint may be set to any.
func noticeIn(body []byte) (payment.Notice, bool) {
	var event struct {
		Type string
		Data struct {
			Object struct {
				ID, Status, Currency string
				PaymentStatus        string `json:"payment_status"`
				AmountTotal          int64  `json:"amount_total"`
				Metadata             map[string]string
			}
		}
	}
	if json.Unmarshal(body, &event) != nil {
		return payment.Notice{}, false
	}
	subject := event.Data.Object
	notice, ours := noticeFor(subject.Metadata)
	switch event.Type {
	case "checkout.session.completed", "checkout.session.expired",
		"checkout.session.async_payment_succeeded", "checkout.session.async_payment_failed":
		notice.Reference, notice.State = subject.ID, stateOf(&api.CheckoutSession{
			Status: api.CheckoutSessionStatus(subject.Status), PaymentStatus: api.CheckoutSessionPaymentStatus(subject.PaymentStatus),
			AmountTotal: subject.AmountTotal, Currency: api.Currency(subject.Currency),
		})
		return notice, ours
	case "refund.created", "refund.updated", "refund.failed", "charge.refund.updated", "charge.refunded":
		notice.RefundFailed = subject.Status == "failed" || subject.Status == "canceled"
		return notice, ours
	default:
		return notice, false
	}
}
