package sandbox

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/ent/sandboxpayment"
	"seckill/internal/payment"
	"seckill/internal/platform/logs"
)

const (
	pagePath    = "/payments/sandbox/"
	pageTimeout = 10 * time.Second
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string

	page = template.Must(template.New("page").Parse(pageHTML))
)

// policy admits the page's one style, and no script.
func policy(css string) string {
	hash := sha256.Sum256([]byte(css))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) +
		"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
}

// seconds is a span that prints as a clock.
type seconds int

func (s seconds) String() string { return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60) }

// The states of the page that are not the status of a payment.
const (
	stateUnknown     = "unknown"
	stateUnavailable = "unavailable"
)

type view struct {
	State string
	// Method is what "try again" repeats, so that a failed look never turns into a payment.
	Method      string
	Amount      string
	Description string
	// TimeLeft is that of the order, and nil if there is none to tell.
	TimeLeft  *seconds
	ReturnURL template.URL
	Words     *words
	CSS       template.CSS
}

// Routes adds the pay page. Its URL is the only credential, so there is no cookie to forge a request with.
func (p *Provider) Routes(mux *http.ServeMux, notify payment.Notify, log *slog.Logger) {
	mux.HandleFunc("GET "+pagePath+"{token}", p.withPayment(log, p.show))
	mux.HandleFunc("POST "+pagePath+"{token}", p.withPayment(log, func(w http.ResponseWriter, r *http.Request, id uuid.UUID) error {
		return p.pay(w, r, id, notify)
	}))
}

func (p *Provider) withPayment(log *slog.Logger, handle func(http.ResponseWriter, *http.Request, uuid.UUID) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		err := payment.ErrUnknown
		if id, ok := p.key.Open(r.PathValue("token"), len(uuid.Nil), nil); ok {
			err = handle(w, r.WithContext(ctx), uuid.UUID(id))
		}
		if errors.Is(err, payment.ErrUnknown) {
			render(w, r, http.StatusNotFound, view{State: stateUnknown})
		} else if err != nil {
			log.WarnContext(ctx, "the sandbox pay page failed", logs.Request(r), slog.Any("error", err))
			render(w, r, http.StatusServiceUnavailable, view{State: stateUnavailable, Method: r.Method})
		}
	}
}

func (p *Provider) show(w http.ResponseWriter, r *http.Request, id uuid.UUID) error {
	row, err := p.read(r.Context(), id)
	if err != nil {
		return err
	}
	render(w, r, http.StatusOK, view{
		State: row.Status.String(), TimeLeft: p.timeLeft(r.Context(), row), Amount: amountOf(row).String(),
		Description: row.Description, ReturnURL: link(row.ReturnURL),
	})
	return nil
}

// timeLeft is a span, as the page does not know the buyer's time zone.
func (p *Provider) timeLeft(ctx context.Context, row *ent.SandboxPayment) *seconds {
	if row.Status != sandboxpayment.StatusOpen {
		return nil
	}
	o, err := p.db.Payment.Query().Where(entpayment.ID(row.ID)).QueryOrder().Select(order.FieldPayBy).Only(ctx)
	if err != nil {
		return nil
	}
	left := seconds(max(p.db.Until(o.PayBy), 0).Seconds())
	return &left
}

// pay notifies on every press, so that the retry which the error page offers sends a failed notice again.
func (p *Provider) pay(w http.ResponseWriter, r *http.Request, id uuid.UUID, notify payment.Notify) error {
	state, err := p.move(r.Context(), id.String(), sandboxpayment.StatusOpen, sandboxpayment.StatusPaid)
	if err != nil {
		return err
	}
	if state.Status == payment.Paid {
		if err := notify(r.Context(), payment.Notice{ID: id, Reference: id.String(), State: state}); err != nil {
			return err
		}
	}
	// Relative, which http.Redirect would undo, so that it holds behind a proxy that adds a prefix.
	location := url.URL{Path: r.PathValue("token"), RawQuery: r.URL.RawQuery}
	w.Header().Set("Location", location.String())
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

// link lets an app's own scheme through, which the template would not, but none that runs code.
func link(address string) template.URL {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	switch parsed.Scheme {
	case "", "javascript", "vbscript", "data":
		return ""
	default:
		return template.URL(address)
	}
}

func render(w http.ResponseWriter, r *http.Request, status int, v view) {
	css := pageCSS
	if v.TimeLeft != nil {
		css += fmt.Sprintf(".clock { --from: %d; }", *v.TimeLeft)
	}
	v.Words, v.CSS = wordsFor(r), template.CSS(css)
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", policy(css))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = page.Execute(w, v) // It fails only when the client has gone.
}
