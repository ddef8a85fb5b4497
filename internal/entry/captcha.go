package entry

import (
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/guard/captcha"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

var errNoCaptcha = &fault.Error{
	Code: fault.InvalidState, Field: "saleId", Message: "This sale asks for no captcha. Request a path without one.",
}

// CaptchaRefusal is PathRefusal for a captcha.
func (s *Service) CaptchaRefusal(ctx context.Context, saleID uuid.UUID, kind captcha.Kinds) error {
	_, _, err := s.offerCaptcha(ctx, saleID, kind)
	return err
}

// offerCaptcha returns the kind that a request gets, and when the sale opens to its solution.
func (s *Service) offerCaptcha(ctx context.Context, saleID uuid.UUID, kind captcha.Kinds) (captcha.Kinds, time.Time, error) {
	found, err := s.Sale(ctx, saleID)
	if err != nil {
		return 0, time.Time{}, err
	}
	accepted, now := captcha.Kinds(found.CaptchaKinds), s.db.Now()
	if kind == 0 {
		kind = accepted & -accepted
	}
	closed, opens := refusal(found, Request{Via: found.Admission, Quantity: 1}, now), found.StartsAt
	if found.Admission == sale.AdmissionLine {
		// A line is open from approval.
		opens = now
	}
	switch early := opens.Sub(now) - captcha.Lead; {
	case closed != nil && closed.Code != fault.NotStarted:
		return 0, time.Time{}, closed
	case accepted == 0:
		return 0, time.Time{}, errNoCaptcha
	case kind&accepted == 0:
		return 0, time.Time{}, fault.Invalid("kind", "NOT_OFFERED", "must be one of the sale's captchaKinds")
	case early > 0:
		return 0, time.Time{}, &fault.Error{
			Code: fault.NotStarted, Message: "Captchas are issued from a minute before the start.", RetryAfter: early,
		}
	}
	return kind, opens, nil
}

// RequestCaptcha issues a challenge of the given kind, or for 0 of the sale's first.
func (s *Service) RequestCaptcha(ctx context.Context, caller access.Caller, saleID uuid.UUID, kind captcha.Kinds) (captcha.Challenge, error) {
	kind, opens, err := s.offerCaptcha(ctx, saleID, kind)
	if err != nil {
		return captcha.Challenge{}, err
	}
	undo, err := s.limits.Challenge(ctx, caller.User)
	if err != nil {
		return captcha.Challenge{}, err
	}
	challenge, err := s.captchas.Issue(ctx, kind, saleID, caller.User, opens)
	if err != nil {
		undo()
	}
	return challenge, err
}

// RestoreCaptcha is for an entry that passed Check and then came to nothing.
func (s *Service) RestoreCaptcha(ctx context.Context, of *ent.Sale, entrant Entrant, answer captcha.Answer) {
	if of.CaptchaKinds != 0 {
		s.captchas.Restore(ctx, of.ID, entrant.Buyer, answer)
	}
}
