package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"seckill/ent/user"
	"seckill/internal/checkout"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
)

// The names under which a database keeps what all of its instances must agree on.
const (
	// pinLocation is where the shop last ran. A dump that is loaded anywhere has another location.
	pinLocation = "location"
	// pinInstallation keeps this database's keys apart from others in a shared Redis.
	pinInstallation = "installation"
	// pinShop marks payments at the provider. A restore keeps it, and a copy gets another.
	pinShop = "shop"
	// pinSecret is the secret of a shop that sets none.
	pinSecret = "secret"
	// pinSalt is added to a copy's secret, which may have been copied along with the database.
	pinSalt        = "secret salt"
	pinSecretHash  = "secret hash"
	pinPhoneRegion = "phone region"
	pinIssuer      = "oidc issuer"
)

// Purpose says what a command does with a shop, and so which settings must be the shop's.
type Purpose struct {
	access                     store.Access
	signs, readsPhones, logsIn bool
}

// The purposes of the commands.
var (
	Serving     = Purpose{access: store.Upgrade, signs: true, readsPhones: true, logsIn: true}
	AddingUsers = Purpose{access: store.SetUp, readsPhones: true}
	Signing     = Purpose{access: store.Use, signs: true}
	Bookkeeping = Purpose{access: store.Use}
)

// WithoutMigrating is the purpose for a database whose schema must already be up to date.
func (p Purpose) WithoutMigrating() Purpose {
	p.access = store.Serve
	return p
}

// identity is what an instance takes from its database at the start.
type identity struct {
	installation, shop, secret string
	restoredAt                 time.Time
}

// identify reads the shop's identity, and makes sure that the database and the settings are the shop's.
func (a *App) identify(ctx context.Context, purpose Purpose) (id identity, err error) {
	location, err := a.DB.Location(ctx)
	if err != nil {
		return id, err
	}
	a.pins = map[string]string{}
	// pin keeps the first error, after which it does nothing.
	pin := func(name, value string) string {
		if err == nil {
			if a.pins[name], err = a.DB.Pin(ctx, name, value); err != nil {
				err = settingError("database-url", err)
			}
		}
		return a.pins[name]
	}
	require := func(name, value, flag string, problem func(pinned string) error) {
		if pinned := pin(name, value); err == nil && pinned != value {
			err = settingError(flag, problem(pinned))
		}
	}

	require(pinLocation, location, "database-url", func(string) error { return errOtherDatabase })
	id.installation = pin(pinInstallation, rand.Text())
	id.shop = pin(pinShop, firstShop(id.installation))
	if id.secret = a.Settings.Secret; id.secret == "" {
		id.secret = pin(pinSecret, rand.Text())
	}
	if err != nil {
		return id, err
	}
	stored, err := a.DB.Settings(ctx)
	id.secret, id.restoredAt = id.secret+stored[pinSalt], checkout.RestoredAt(stored)

	if purpose.signs {
		require(pinSecretHash, secretHash(id.secret), "secret", func(string) error {
			return errors.New("is not the one that this shop signs with. Give every instance the same, or change it with `seckill adopt secret`")
		})
	}
	if purpose.readsPhones {
		require(pinPhoneRegion, a.Settings.PhoneRegion, "phone-region", func(pinned string) error {
			return fmt.Errorf("is %s, but this shop's is %s, so one number could become two accounts. Set it to %[2]s, "+
				"or change it with `seckill adopt phone-region`", a.Settings.PhoneRegion, pinned)
		})
	}
	if issuer := strings.TrimSpace(a.Settings.OIDCIssuer); purpose.logsIn && a.signIn.Provider != nil {
		err = cmp.Or(err, a.unpinUnusedIssuer(ctx, stored[pinIssuer], issuer))
		require(pinIssuer, issuer, "oidc-issuer", func(pinned string) error {
			return fmt.Errorf("is not %s, so every buyer would get a second account. Set it to that, or change it with `seckill adopt oidc-issuer`", pinned)
		})
	}
	return id, err
}

// unpinUnusedIssuer lets a mistyped issuer be corrected, for as long as nobody has an account from it.
func (a *App) unpinUnusedIssuer(ctx context.Context, pinned, wanted string) error {
	if pinned == "" || pinned == wanted {
		return nil
	}
	if used, err := a.DB.User.Query().Where(user.Issuer(pinned)).Exist(ctx); used || err != nil {
		return err
	}
	return a.DB.ReplaceSettings(ctx, map[string]string{pinIssuer: ""})
}

// firstShop follows from the installation, so that a backup from before a shop had its mark gets the same one.
func firstShop(installation string) string {
	return hex.EncodeToString(sign.NewKey(installation, "shop").Bytes()[:16])
}

func secretHash(secret string) string {
	return hex.EncodeToString(sign.NewKey(secret, "secret hash").Bytes())
}
