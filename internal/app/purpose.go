package app

import (
	"context"
	"errors"
	"strings"

	"seckill/internal/identity"
	"seckill/internal/platform/store"
)

// Purpose says what a command does with a shop, and so which settings must be the shop's.
type Purpose struct {
	access                     store.Access
	signs, readsPhones, serves bool
}

// The purposes of the commands.
var (
	Serving     = Purpose{access: store.Upgrade, signs: true, readsPhones: true, serves: true}
	AddingUsers = Purpose{access: store.SetUp, readsPhones: true}
	Signing     = Purpose{access: store.Use, signs: true}
	Bookkeeping = Purpose{access: store.Use}
)

// WithoutMigrating is the purpose for a database whose schema must already be up to date.
func (p Purpose) WithoutMigrating() Purpose {
	p.access = store.Serve
	return p
}

func (a *App) identify(ctx context.Context, purpose Purpose) (*identity.Shop, error) {
	used := identity.Settings{Secret: a.Settings.Secret, Signs: purpose.signs, PublicURL: a.Settings.PublicURL, Serves: purpose.serves}
	if purpose.readsPhones {
		used.PhoneRegion = a.Settings.PhoneRegion
	}
	if purpose.serves && a.signIn.Provider != nil {
		used.Issuer = strings.TrimSpace(a.Settings.OIDCIssuer)
	}
	return identity.Open(ctx, a.DB, used)
}

// watchIdentity stops the instance once it is no longer part of its shop.
func (a *App) watchIdentity(ctx context.Context) error {
	err := a.instance.Watch(ctx)
	if errors.Is(err, identity.ErrMustStop) {
		a.halt(err)
		return nil
	}
	return err
}
