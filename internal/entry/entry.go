// Package entry says whether a buyer may enter a sale, by a path or by a place
// in its line. It answers from memory, and the ledger has the last word on units.
package entry

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/catalog"
	"seckill/internal/guard/captcha"
	"seckill/internal/guard/limit"
	"seckill/internal/platform/access"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
	"seckill/internal/stock/rules"
)

// Service judges entries.
type Service struct {
	db       *store.DB
	sales    *live.SaleCache
	captchas *captcha.Service
	limits   *limit.Limits

	secrets   *passSecrets
	personKey *sign.Key
	bars      batch.Group[uuid.UUID, rules.Attempt, bool]
}

// New returns the service.
func New(db *store.DB, sales *live.SaleCache, l *ledger.Ledger, captchas *captcha.Service, limits *limit.Limits, personKey *sign.Key) *Service {
	s := &Service{db: db, sales: sales, captchas: captchas, limits: limits, secrets: newPassSecrets(db), personKey: personKey}
	s.bars.Size = rules.MaxBatch
	s.bars.Run = func(ctx context.Context, saleID uuid.UUID, attempts []rules.Attempt) ([]bool, error) {
		of, err := s.Sale(ctx, saleID)
		if err != nil {
			return nil, err
		}
		barred, err := l.Barred(ctx, of, attempts)
		answers := make([]bool, len(attempts))
		for i, a := range attempts {
			answers[i] = barred[a.Buyer]
		}
		return answers, err
	}
	return s
}

// Entrant is a buyer who may enter. Person is uuid.Nil unless their pass names one.
type Entrant struct{ Buyer, Person uuid.UUID }

// Request is a buyer's wish to enter a sale.
type Request struct {
	Via      sale.Admission
	Quantity int
	// Variants are the choices for a line, and for a path the one that the buyer has in mind, if they say.
	Variants []uuid.UUID
	Pass     string
	Captcha  captcha.Answer
	Caller   access.Caller
}

// Check returns the buyer if they may enter a sale, and otherwise the first reason why not.
// The captcha comes last, as checking it uses it up.
func (s *Service) Check(ctx context.Context, of *ent.Sale, request Request) (Entrant, error) {
	if closed := refusal(of, request, s.db.Now()); closed != nil {
		return Entrant{}, closed
	}
	caller := request.Caller
	person, err := s.admitByPass(ctx, of, caller, request.Pass, s.db.Now())
	if of.Barred > 0 {
		if barred, err := s.bars.Do(ctx, of.ID, rules.Attempt{Buyer: caller.User, Person: person}); barred || err != nil {
			return Entrant{}, cmp.Or[error](err, rules.Explain(fault.Disqualified))
		}
	}
	if err == nil {
		err = s.captchas.Check(ctx, captcha.Kinds(of.CaptchaKinds), of.ID, caller.User, request.Captcha)
	}
	return Entrant{caller.User, person}, err
}

// refusal returns why nobody may make a request of a sale, if that is so.
func refusal(s *ent.Sale, request Request, now time.Time) *fault.Error {
	switch status := catalog.StatusAt(s, now); {
	case request.Via == sale.AdmissionLine:
		return rules.LineRefusal(s, request.Quantity, request.Variants, now)
	case s.Admission == sale.AdmissionLine:
		return rules.Explain(fault.LineOnly)
	case status != catalog.Open:
		return Explain(status.Refusal(), s, now)
	case len(request.Variants) == 0:
		return nil
	case rules.Shortage(s, request.Variants[0], 1) != "":
		return rules.Explain(fault.VariantSoldOut)
	default:
		return rules.CheckVariant(s, "variantId", request.Variants[0])
	}
}

// Explain is rules.Explain, with the wait for a sale that has not started.
func Explain(code fault.Code, s *ent.Sale, now time.Time) *fault.Error {
	explained := rules.Explain(code)
	if code == fault.NotStarted {
		explained.RetryAfter = catalog.Countdown(s, now)
	}
	return explained
}

// Sale returns an approved sale, or NOT_FOUND.
func (s *Service) Sale(ctx context.Context, id uuid.UUID) (*ent.Sale, error) {
	found, err := s.sales.Sale(ctx, id)
	if err == nil && (found == nil || found.Review != sale.ReviewApproved) {
		return nil, fault.Missing("saleId", "sale")
	}
	return found, err
}

// Knows reports whether a sale's status can be told from memory.
func (s *Service) Knows(saleID uuid.UUID) bool { return s.sales.Known(saleID) != nil }

// PathRefusal returns why nobody gets a path to these variants now, if that is so. It needs no caller, so that the crowd
// that came too early or too late costs no store call.
func (s *Service) PathRefusal(ctx context.Context, saleID uuid.UUID, variants []uuid.UUID) error {
	found, err := s.Sale(ctx, saleID)
	if err != nil {
		return err
	}
	if closed := refusal(found, Request{Variants: variants}, s.db.Now()); closed != nil {
		return closed
	}
	return nil
}

// KnownRefusal is PathRefusal from memory. It is nil for a sale that is not there.
func (s *Service) KnownRefusal(saleID uuid.UUID, variants []uuid.UUID) *fault.Error {
	found := s.sales.Known(saleID)
	if found == nil || found.Review != sale.ReviewApproved {
		return nil
	}
	return refusal(found, Request{Variants: variants}, s.db.Now())
}
