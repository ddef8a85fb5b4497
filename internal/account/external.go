package account

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/account/idp"
	"seckill/internal/platform/text"
)

// SignInMethods are the ways in which people come by an account.
type SignInMethods struct {
	// Register lets anyone make one with a phone number.
	Register bool
	// Provider is nil if the shop has no identity provider.
	Provider *idp.Provider
	// Client is nil unless the pages sign in at the provider.
	Client *idp.Client
	// Codes is nil if the shop sends none.
	Codes *PhoneCodes
}

// NeedsCode reports whether a registration must prove its number.
func (d SignInMethods) NeedsCode() bool { return d.Codes != nil && d.Codes.Send != nil }

// Advice says how a buyer gets in.
func (d SignInMethods) Advice() string {
	switch {
	case d.Register && d.NeedsCode():
		return "Anyone can register with a phone number and the code that is sent to it."
	case d.Register:
		return "Anyone can register with a phone number, which nothing verifies."
	case d.Client != nil:
		return "Buyers sign in with the account that they have with the shop, on the pages or through loginWithToken."
	case d.Provider != nil:
		return "Buyers log in with the account that they have with the shop, through loginWithToken. The pages offer that only with --oidc-client-id."
	case d.NeedsCode():
		return "Buyers need an account from `seckill users add`, until the server runs without --register=false."
	default:
		return "Buyers need an account from `seckill users add`, until the server runs with --oidc-issuer for the shop's own accounts, " +
			"with --phone-code-url for proved phone numbers, or with --register for unverified ones."
	}
}

var errNoProvider = idp.Refuse("this server trusts no identity provider; its operator names one with --oidc-issuer")

// LoginWithToken starts a session for whom the shop's identity provider
// vouches, and makes them a buyer the first time. Only issuer and subject say
// who that is: nobody has verified the phone numbers that accounts here have.
func (s *Service) LoginWithToken(ctx context.Context, token string) (*Session, error) {
	person, rehearsal, err := s.verify(ctx, bare(token))
	if err != nil {
		return nil, err
	}
	return s.loginAs(ctx, person, rehearsal)
}

// LoginAs is LoginWithToken for a person whose token has been checked.
func (s *Service) LoginAs(ctx context.Context, person idp.Person) (*Session, error) {
	return s.loginAs(ctx, person, uuid.Nil)
}

func (s *Service) loginAs(ctx context.Context, person idp.Person, rehearsal uuid.UUID) (*Session, error) {
	if err := s.limits.Subject(ctx, person.Issuer, person.Subject); err != nil {
		return nil, err
	}
	in := tokenLogin{subject: person.Subject, nickname: nicknameFrom(person.Names), refresh: firstRefreshToken(s.db.NewID())}
	owner, err := s.tokenLogins.Do(ctx, loginSource{person.Issuer, rehearsal}, in)
	if err != nil {
		return nil, err
	}
	if owner.Suspended {
		return nil, errSuspended
	}
	return s.tokensFor(owner, in.refresh)
}

func (s *Service) verify(ctx context.Context, token string) (person idp.Person, rehearsal uuid.UUID, err error) {
	if rest, ok := strings.CutPrefix(token, permitPrefix); ok {
		return s.verifyRehearsed(ctx, rest)
	}
	if s.signIn.Provider == nil {
		return idp.Person{}, uuid.Nil, errNoProvider
	}
	person, err = s.signIn.Provider.Verify(ctx, token)
	return person, uuid.Nil, err
}

// bare drops what comes along when a token is copied from a header or a terminal.
func bare(token string) string {
	token = strings.TrimSpace(token)
	if scheme, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(rest)
	}
	return token
}

// nicknameFrom takes the first name of which something is left after cleaning.
// The buyer cannot correct what the provider sends, so nothing is refused.
func nicknameFrom(names []string) string {
	for _, name := range names {
		words := strings.FieldsFunc(name, func(r rune) bool {
			return unicode.IsSpace(r) || unicode.IsControl(r) || r == utf8.RuneError
		})
		letters := []rune(strings.Join(words, " "))
		nickname, err := text.Line("nickname", string(letters[:min(len(letters), maxNickname)]), maxNickname)
		if err == nil && !isContact(nickname) {
			return nickname
		}
	}
	return randomNickname()
}

// isContact spots an email address or a phone number, which providers put in place of a missing name.
func isContact(name string) bool {
	_, host, _ := strings.Cut(name, "@")
	return strings.Contains(host, ".") || strings.Trim(text.Narrow(name), "0123456789+-() ") == ""
}

// FindByExternalID returns the user whom the provider knows by that subject, or nil if there is none.
func (s *Service) FindByExternalID(ctx context.Context, subject string) (*ent.User, error) {
	if err := idp.CheckSubject("externalId", subject); err != nil {
		return nil, err
	}
	if s.signIn.Provider == nil {
		return nil, nil
	}
	found, err := s.db.User.Query().Where(user.Issuer(s.signIn.Provider.Issuer()), user.ExternalID(subject)).Only(ctx)
	return found, ent.MaskNotFound(err)
}
