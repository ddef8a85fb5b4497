// Package idp checks the tokens of a shop's own identity provider. It knows
// nothing of users: it says whom the provider vouches for, and no more.
package idp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"

	"seckill/internal/platform/claim"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/text"
)

const (
	maxToken = 16 << 10
	// MaxSubject is OpenID Connect's limit on `sub`.
	MaxSubject = 255
	maxCause   = 300
)

// algorithms are those with a public key. Left to itself, go-oidc allows only RS256.
var algorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

// nameClaims may hold a name, best first. Email and phone are left out, because merchants see nicknames.
var nameClaims = []string{"nickname", "name", "given_name", "preferred_username"}

// Person is whom a token stands for. Issuer and Subject together identify them.
type Person struct {
	Issuer, Subject string
	// Names are what the token calls them, as sent, best first.
	Names []string
	nonce string
}

// Provider is one issuer of tokens. It calls nobody until its keys are needed.
type Provider struct {
	issuer, audience string
	clients          []string
	keys             *keySet
}

// New returns a provider whose keys are at keysURL or, if that is empty, wherever discovery says.
// clients are the apps, besides the audience itself, to which a token with several audiences may have been issued.
func New(issuer, audience, keysURL string, clients []string) *Provider {
	return &Provider{issuer: issuer, audience: audience, clients: clients, keys: newKeySet(issuer, keysURL)}
}

// Issuer is the `iss` of the provider's tokens.
func (p *Provider) Issuer() string { return p.issuer }

// Verify answers INVALID_CREDENTIALS for a bad token, and UNAVAILABLE or BUSY if it cannot tell yet.
func (p *Provider) Verify(ctx context.Context, token string) (Person, error) {
	// Discovery fails for such a setting, which would otherwise pass for an outage.
	unverified := jwt.MapClaims{}
	if len(token) <= maxToken {
		_, _, _ = jwt.NewParser().ParseUnverified(token, unverified)
	}
	if issuer, _ := unverified.GetIssuer(); issuer != p.issuer && strings.TrimSuffix(issuer, "/") == strings.TrimSuffix(p.issuer, "/") {
		return Person{}, Refuse("its `iss` is %q, and the server's --oidc-issuer differs from that by the last slash", issuer)
	}
	return Verify(ctx, token, p.issuer, p.audience, p.keys, p.clients...)
}

// RefreshKeys fetches the keys, so that one the provider has withdrawn stops working.
func (p *Provider) RefreshKeys(ctx context.Context) error { return p.keys.refresh(ctx) }

// Close hangs up on the provider.
func (p *Provider) Close() { p.keys.client.CloseIdleConnections() }

// Verify checks a token against the given keys.
func Verify(ctx context.Context, token, issuer, audience string, keys oidc.KeySet, clients ...string) (Person, error) {
	if len(token) > maxToken {
		return Person{}, Refuse("it is longer than %d bytes", maxToken)
	}
	opened := &openedToken{keys: keys}
	verified, err := oidc.NewVerifier(issuer, opened, &oidc.Config{ClientID: audience, SupportedSigningAlgs: algorithms}).Verify(ctx, token)
	switch expired, isExpired := errors.AsType[*oidc.TokenExpiredError](err); {
	case fault.As(opened.err) != nil:
		return Person{}, opened.err
	case opened.err != nil:
		return Person{}, errSignature
	case !opened.asked:
		return Person{}, Refuse("it is not a JWT signed with one of %s", strings.Join(algorithms, ", "))
	case isExpired && expired.Expiry.IsZero():
		return Person{}, Refuse("it has no `exp` claim")
	case isExpired:
		return Person{}, Refuse("it expired at %s", expired.Expiry.UTC().Format(time.RFC3339))
	case err != nil:
		return Person{}, Refuse("%.*s", maxCause, strings.TrimPrefix(err.Error(), "oidc: "))
	case sign.InMilliseconds(verified.Expiry):
		return Person{}, Refuse("its `exp` claim is in milliseconds, and must be in seconds")
	}
	if err := CheckSubject("sub", verified.Subject); err != nil {
		return Person{}, Refuse("%s", strings.TrimSuffix(err.Error(), "."))
	}

	claims := opened.claims
	if err := checkPurpose(claims, verified.Audience, append([]string{audience}, clients...)); err != nil {
		return Person{}, err
	}

	person := Person{Issuer: issuer, Subject: verified.Subject}
	person.nonce, _ = claim.ID(claims["nonce"])
	for _, key := range nameClaims {
		var name string
		if json.Unmarshal(claims[key], &name) == nil {
			person.Names = append(person.Names, name)
		}
	}
	return person, nil
}

// checkPurpose refuses a token that is genuine, but does not say that a known person is logging in here.
func checkPurpose(claims map[string]json.RawMessage, audiences, clients []string) error {
	var party string
	var firebase struct {
		SignInProvider string `json:"sign_in_provider"`
	}
	// A claim of another form is not the one that is meant.
	_, _ = json.Unmarshal(claims["azp"], &party), json.Unmarshal(claims["firebase"], &firebase)
	switch {
	case strings.Trim(string(claims["is_anonymous"]), `"`) == "true", firebase.SignInProvider == "anonymous":
		return Refuse("its user is anonymous, and anyone can make any number of those")
	case claims["events"] != nil:
		return Refuse("it has an `events` claim, so it tells of a logout or another event")
	case len(audiences) > 1 && party != "" && !slices.Contains(clients, party):
		return Refuse("it has several audiences and was issued to the client %.*q, which is not in the server's --oidc-clients", maxKeyID, party)
	default:
		return nil
	}
}

// CheckSubject refuses a subject that cannot be stored as it is. To tidy one could make two people one.
func CheckSubject(field, subject string) error {
	if subject == "" || len(subject) > MaxSubject || strings.ContainsFunc(subject, unicode.IsControl) {
		return fault.Invalid(field, "BAD_SUBJECT", "must have 1 to {limit} bytes and no control character", MaxSubject)
	}
	return text.Intact(field, subject)
}

var errSignature = Refuse("its signature does not match the provider's keys")

// Refuse says what is wrong with a token.
func Refuse(format string, args ...any) error {
	refusal := fault.New(fault.InvalidCredentials, "The token was refused: "+format+".", args...)
	refusal.Field = "token"
	return refusal
}

// openedToken stands between go-oidc and a key set. It keeps the key set's answer, which go-oidc flattens to text,
// and shows go-oidc only the claims that it must judge, as it refuses a token for the type of any that it knows.
type openedToken struct {
	keys   oidc.KeySet
	asked  bool
	err    error
	claims map[string]json.RawMessage
}

func (o *openedToken) VerifySignature(ctx context.Context, token string) (payload []byte, _ error) {
	o.asked = true
	if payload, o.err = o.keys.VerifySignature(ctx, token); o.err == nil {
		payload, o.err = o.judgedClaims(payload)
	}
	return payload, o.err
}

func (o *openedToken) judgedClaims(payload []byte) ([]byte, error) {
	if json.Unmarshal(payload, &o.claims) != nil {
		return nil, Refuse("its claims are not a JSON object")
	}
	subject, ok := claim.ID(o.claims["sub"])
	if !ok {
		return nil, Refuse("its `sub` claim must be a string or a whole number")
	}
	judged := map[string]any{"iss": o.claims["iss"], "aud": o.claims["aud"], "sub": subject}
	for _, name := range []string{"exp", "nbf"} {
		if at, ok := claim.Time(o.claims[name]); !ok {
			return nil, Refuse("its `%s` claim must be a number of seconds since 1970", name)
		} else if !at.IsZero() {
			judged[name] = at.Unix()
		}
	}
	return json.Marshal(judged)
}
