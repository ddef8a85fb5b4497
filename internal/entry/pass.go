package entry

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
)

// CheckPass returns the refusal that a pass will meet when the sale can first be entered. It uses nothing up.
func (s *Service) CheckPass(ctx context.Context, caller access.Caller, saleID uuid.UUID, pass string) error {
	of, err := s.Sale(ctx, saleID)
	if err != nil {
		return err
	}
	at := s.db.Now()
	if of.Admission != sale.AdmissionLine && at.Before(of.StartsAt) {
		at = of.StartsAt
	}
	_, err = s.admitByPass(ctx, of, caller, pass, at)
	return err
}

// admitByPass returns the buyer's person, if their pass names one. Once no pass is needed, a wrong one is the same as none.
func (s *Service) admitByPass(ctx context.Context, of *ent.Sale, caller access.Caller, pass string, at time.Time) (uuid.UUID, error) {
	if of.PassUntil == nil {
		return uuid.Nil, nil
	}
	left := s.db.Until(*of.PassUntil)
	if pass = strings.TrimSpace(pass); pass != "" {
		person, err := s.readPass(ctx, of, caller, pass, at)
		if left > 0 || !fault.Is(err, fault.InvalidPass) {
			return person, err
		}
	}
	switch {
	case left <= 0:
		return uuid.Nil, nil
	case !rules.IsMembersOnly(of) && of.PassUntil.Before(of.EndsAt):
		return uuid.Nil, &fault.Error{Code: fault.PassRequired, Field: "pass", Message: "This sale needs a pass from the shop for now.", RetryAfter: left}
	default:
		return uuid.Nil, &fault.Error{Code: fault.PassRequired, Field: "pass", Message: "This sale is only for buyers with a pass from the shop."}
	}
}

// invalidPass is for what only the shop can mend.
func invalidPass(problem string) *fault.Error { return refusedPass("", problem) }

func refusedPass(reason, problem string) *fault.Error {
	return &fault.Error{Code: fault.InvalidPass, Reason: reason, Field: "pass", Message: "The pass " + problem + "."}
}

func (s *Service) readPass(ctx context.Context, of *ent.Sale, caller access.Caller, pass string, at time.Time) (uuid.UUID, error) {
	secrets, err := s.secrets.of(ctx, of.MerchantID)
	if err != nil {
		return uuid.Nil, err
	}
	claims, err := openPass(pass, secrets, at)
	saleID, _ := uuid.Parse(claims.sale)
	switch buyer, _ := uuid.Parse(claims.subject); {
	case err != nil:
		return uuid.Nil, err
	case saleID != of.ID:
		return uuid.Nil, invalidPass("is not for this sale")
	case buyer != caller.User && access.ExternalHash(claims.subject) != caller.External:
		return uuid.Nil, refusedPass("PASS_OF_OTHER_BUYER", "is for another buyer")
	case claims.person == "":
		return uuid.Nil, nil
	default:
		return uuid.UUID(s.personKey.Sum(of.ID[:], []byte(claims.person))[:16]), nil
	}
}
