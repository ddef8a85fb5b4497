// Package identity decides whether a database is the shop, and keeps what all of its instances must agree on.
//
// A database is the shop unless something shows that it is a copy, or an earlier state. It shows that itself if it lies
// elsewhere (home.go) or is served under another address. Redis and the payment provider can show it too (witnesses.go),
// but only to the first instance that starts. Whatever is shown, only a person can say which of the two it is (adopt.go).
package identity

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"seckill/ent/user"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
)

// The names under which a database keeps what all of its instances must agree on.
const (
	// pinInstallation keeps this database's keys apart from others in a shared Redis.
	pinInstallation = "installation"
	// pinShop marks payments at the provider. A restore keeps it, and a copy gets another.
	pinShop = "shop"
	// pinSecret is the secret of a shop that sets none.
	pinSecret = "secret"
	// pinSalt is added to a copy's secret, which may have been copied along with the database.
	pinSalt       = "secret salt"
	pinSecretHash = "secret hash"
	// pinPersonKey hashes the persons of passes. It outlasts a new secret, so that they keep the units that they hold.
	pinPersonKey   = "person key"
	pinPhoneRegion = "phone region"
	pinIssuer      = "oidc issuer"
	pinPublicURL   = "public url"
	noPublicURL    = "none"
)

// Settings are those of a command that must be the shop's. A command leaves out the ones that it does not use.
type Settings struct {
	// Secret is empty for the one that the database keeps. It must be the shop's only if the command Signs.
	Secret string
	Signs  bool
	// PhoneRegion and Issuer are checked unless they are empty.
	PhoneRegion, Issuer string
	// PublicURL is checked if the command Serves. It is empty unless it was given.
	PublicURL string
	Serves    bool
}

// Shop is what a command takes from its database at the start.
type Shop struct {
	// Installation is in the shop's Redis keys, and Mark in its payments at the provider.
	Installation, Mark, Secret string
	// PersonKey is nil unless the command Signs.
	PersonKey *sign.Key
	// Stored has every stored setting as it was at the start.
	Stored map[string]string

	db *store.DB
	// pins are the values that must not change while the command runs.
	pins map[string]string
	// failure is the first error of Open, after which pin does nothing.
	failure error
}

// Open makes sure that a database and some settings are the shop's, as far as the database itself can tell.
func Open(ctx context.Context, db *store.DB, settings Settings) (*Shop, error) {
	s := &Shop{db: db, pins: map[string]string{}}
	s.Installation = s.pin(ctx, pinInstallation, rand.Text())
	if s.failure == nil {
		s.Stored, s.failure = db.Settings(ctx)
	}
	if s.failure == nil {
		s.failure = checkHome(ctx, db, s.Stored)
	}
	if settings.Serves {
		s.require(ctx, pinPublicURL, publicURLPin(settings.PublicURL), "public-url", func(pinned string) error {
			return fmt.Errorf("is %s, but this shop's is %s. If this database is a copy of the shop's, run `seckill adopt copy --cloned`, and if it "+
				"replaces the shop's, `seckill adopt restore`. If only the address has changed, run `seckill adopt public-url`", publicURLPin(settings.PublicURL), pinned)
		})
	}
	s.Mark = s.pin(ctx, pinShop, firstMark(s.Installation))
	if s.Secret = settings.Secret; s.Secret == "" {
		s.Secret = s.pin(ctx, pinSecret, rand.Text())
	}
	if s.Secret += s.Stored[pinSalt]; settings.Signs {
		s.require(ctx, pinSecretHash, secretHash(s.Secret), "secret", func(string) error {
			return errors.New("is not the one that this shop signs with. Give every instance the same, or change it with `seckill adopt secret`")
		})
		key, err := hex.DecodeString(s.pin(ctx, pinPersonKey, firstPersonKey(s.Secret)))
		s.PersonKey, s.failure = sign.KeyOf(key), cmp.Or(s.failure, err)
	}
	s.requireAccounts(ctx, settings)
	if s.failure == nil {
		s.failure = db.FollowUpgrade(ctx, s.Stored)
	}
	return s, s.failure
}

// requireAccounts checks the settings by which a person is found again as the same account.
func (s *Shop) requireAccounts(ctx context.Context, settings Settings) {
	if settings.PhoneRegion != "" {
		s.require(ctx, pinPhoneRegion, settings.PhoneRegion, "phone-region", func(pinned string) error {
			return fmt.Errorf("is %s, but this shop's is %s, so one number could become two accounts. Set it to %[2]s, "+
				"or change it with `seckill adopt phone-region`", settings.PhoneRegion, pinned)
		})
	}
	if settings.Issuer != "" && s.failure == nil {
		s.failure = s.unpinUnusedIssuer(ctx, settings.Issuer)
		s.require(ctx, pinIssuer, settings.Issuer, "oidc-issuer", func(pinned string) error {
			return fmt.Errorf("is not %s, so every buyer would get a second account. Set it to that, or change it with `seckill adopt oidc-issuer`", pinned)
		})
	}
}

// pin returns the stored value, which is the given one if there was none.
func (s *Shop) pin(ctx context.Context, name, value string) string {
	if s.failure == nil {
		if s.pins[name], s.failure = s.db.Pin(ctx, name, value); s.failure != nil {
			s.failure = fault.Setting("database-url", s.failure)
		}
	}
	return s.pins[name]
}

func (s *Shop) require(ctx context.Context, name, value, flag string, problem func(pinned string) error) {
	if pinned := s.pin(ctx, name, value); s.failure == nil && pinned != value {
		s.failure = fault.Setting(flag, problem(pinned))
	}
}

// unpinUnusedIssuer lets a mistyped issuer be corrected, for as long as nobody has an account from it.
func (s *Shop) unpinUnusedIssuer(ctx context.Context, wanted string) error {
	pinned := s.Stored[pinIssuer]
	if pinned == "" || pinned == wanted {
		return nil
	}
	if used, err := s.db.User.Query().Where(user.Issuer(pinned)).Exist(ctx); used || err != nil {
		return err
	}
	return s.db.ReplaceSettings(ctx, map[string]string{pinIssuer: ""})
}

// MarkIn returns the shop's mark from its stored settings, for a command that writes nothing.
func MarkIn(stored map[string]string) string { return stored[pinShop] }

// publicURLPin is the same for every spelling of one address.
func publicURLPin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || address == "" {
		return cmp.Or(address, noPublicURL)
	}
	parsed.Host = strings.TrimSuffix(strings.ToLower(parsed.Host), map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme])
	return strings.TrimRight(parsed.String(), "/")
}

// firstMark follows from the installation, so that a backup from before a shop had its mark gets the same one.
func firstMark(installation string) string {
	return hex.EncodeToString(sign.NewKey(installation, "shop").Bytes()[:16])
}

// firstPersonKey follows from the secret, as the hashes that are stored from before it was kept did.
func firstPersonKey(secret string) string {
	return hex.EncodeToString(sign.NewKey(secret, "person").Bytes())
}

func secretHash(secret string) string {
	return hex.EncodeToString(sign.NewKey(secret, "secret hash").Bytes())
}
