package entry

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"seckill/internal/platform/claim"
	"seckill/internal/platform/sign"
)

const (
	maxPass = 4096
	// passLeeway allows for the clock of the shop's server.
	passLeeway = 5 * time.Second
)

// passClaims are what a shop signs.
type passClaims struct{ subject, sale, person string }

// writtenClaims has only the claims that are used, so that no other can be of a wrong type.
type writtenClaims struct {
	jwt.RegisteredClaims `json:"-"`

	Sub    json.RawMessage `json:"sub"`
	Sale   json.RawMessage `json:"sale"`
	Person json.RawMessage `json:"person"`
	Exp    json.RawMessage `json:"exp"`
	Nbf    json.RawMessage `json:"nbf"`
}

// Some libraries choose the method by the length of the secret.
var passParser = jwt.NewParser(jwt.WithValidMethods([]string{"HS256", "HS384", "HS512"}), jwt.WithoutClaimsValidation())

// openPass returns the claims of a pass that is signed with one of the secrets, and is valid now.
func openPass(pass string, secrets jwt.VerificationKeySet, now time.Time) (passClaims, error) {
	switch {
	case len(pass) > maxPass:
		return passClaims{}, invalidPass(fmt.Sprintf("is longer than %d bytes", maxPass))
	case len(secrets.Keys) == 0:
		return passClaims{}, invalidPass("cannot be checked, as the merchant has no pass secret yet")
	}
	var written writtenClaims
	token, err := passParser.ParseWithClaims(pass, &written, func(*jwt.Token) (any, error) { return secrets, nil })
	if errors.Is(err, jwt.ErrTokenMalformed) {
		return passClaims{}, invalidPass("is not a JWT")
	}
	if _, isHMAC := token.Method.(*jwt.SigningMethodHMAC); !isHMAC {
		return passClaims{}, invalidPass("must be signed with HS256, HS384 or HS512")
	}
	if err != nil {
		return passClaims{}, invalidPass("is not signed with the merchant's pass secret")
	}
	if err := written.checkTimes(now); err != nil {
		return passClaims{}, err
	}
	return written.ids()
}

func (w *writtenClaims) checkTimes(now time.Time) error {
	expires, expiresOK := claim.Time(w.Exp)
	starts, startsOK := claim.Time(w.Nbf)
	switch {
	case !expiresOK:
		return invalidPass("must have exp as a number of seconds since 1970")
	case !startsOK:
		return invalidPass("must have nbf as a number of seconds since 1970")
	case expires.IsZero():
		return invalidPass("has no exp")
	case sign.InMilliseconds(expires):
		return invalidPass("must have exp in seconds, not in milliseconds")
	case sign.InMilliseconds(starts):
		return invalidPass("must have nbf in seconds, not in milliseconds")
	case !now.Before(expires.Add(passLeeway)):
		return refusedPass("PASS_EXPIRED", "has expired")
	case now.Add(passLeeway).Before(starts):
		return refusedPass("PASS_NOT_YET_VALID", "is not valid yet")
	default:
		return nil
	}
}

func (w *writtenClaims) ids() (passClaims, error) {
	subject, subjectOK := claim.ID(w.Sub)
	sale, _ := claim.ID(w.Sale)
	person, personOK := claim.ID(w.Person)
	switch {
	case !subjectOK || subject == "":
		return passClaims{}, invalidPass("must have sub as a string or a whole number")
	case sale == "":
		return passClaims{}, invalidPass("must have sale as a string")
	case !personOK:
		return passClaims{}, invalidPass("must have person as a string or a whole number")
	default:
		return passClaims{subject: subject, sale: sale, person: person}, nil
	}
}
