package entry

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/sign"
	"seckill/internal/stock/rules"
)

const (
	maxPass = 4096
	// passLeeway allows for the clock of the shop's server.
	passLeeway = 5 * time.Second
)

// passClaims are what a shop signs.
type passClaims struct {
	jwt.RegisteredClaims
	Sale   string `json:"sale"`
	Person string `json:"person"`
}

var passParser = jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithLeeway(passLeeway))

// admitByPass returns the buyer's person, if their pass names one. Once no pass is needed, a wrong one is the same as none.
func (s *Service) admitByPass(ctx context.Context, of *ent.Sale, caller access.Caller, pass string) (uuid.UUID, error) {
	if of.PassUntil == nil {
		return uuid.Nil, nil
	}
	left := s.db.Until(*of.PassUntil)
	if pass = strings.TrimSpace(pass); pass != "" {
		person, err := s.readPass(ctx, of, caller, pass)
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

func inMilliseconds(claim *jwt.NumericDate) bool {
	return claim != nil && sign.InMilliseconds(claim.Time)
}

func (s *Service) readPass(ctx context.Context, of *ent.Sale, caller access.Caller, pass string) (uuid.UUID, error) {
	secrets, err := s.secrets.of(ctx, of.MerchantID)
	switch {
	case err != nil:
		return uuid.Nil, err
	case len(pass) > maxPass:
		return uuid.Nil, invalidPass(fmt.Sprintf("is longer than %d bytes", maxPass))
	case len(secrets.Keys) == 0:
		return uuid.Nil, invalidPass("cannot be checked, as the merchant has no pass secret yet")
	}
	var claims passClaims
	token, err := passParser.ParseWithClaims(pass, &claims, func(*jwt.Token) (any, error) { return secrets, nil })
	sale, _ := uuid.Parse(claims.Sale)
	switch buyer, _ := uuid.Parse(claims.Subject); {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return uuid.Nil, invalidPass("is not a JWT in which sub, sale and person are strings, and exp and nbf are numbers")
	case token.Method != jwt.SigningMethodHS256:
		return uuid.Nil, invalidPass("must be signed with HS256")
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return uuid.Nil, invalidPass("is not signed with the merchant's pass secret")
	case inMilliseconds(claims.ExpiresAt), inMilliseconds(claims.NotBefore):
		return uuid.Nil, invalidPass("must have exp and nbf in seconds, not in milliseconds")
	case errors.Is(err, jwt.ErrTokenExpired):
		return uuid.Nil, refusedPass("PASS_EXPIRED", "has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return uuid.Nil, refusedPass("PASS_NOT_YET_VALID", "is not valid yet")
	case err != nil:
		return uuid.Nil, invalidPass("has no exp")
	case sale != of.ID:
		return uuid.Nil, invalidPass("is not for this sale")
	case buyer != caller.User && (claims.Subject == "" || access.ExternalHash(claims.Subject) != caller.External):
		return uuid.Nil, refusedPass("PASS_OF_OTHER_BUYER", "is for another buyer")
	case claims.Person == "":
		return uuid.Nil, nil
	default:
		return uuid.UUID(s.personKey.Sum(of.ID[:], []byte(claims.Person))[:16]), nil
	}
}
