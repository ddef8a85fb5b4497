package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"strings"
	"time"

	"seckill/ent"
	"seckill/ent/orderevent"
	"seckill/ent/user"
	"seckill/internal/checkout"
	"seckill/internal/platform/store"
	"seckill/internal/stock/ledger"
)

// recoverMargin covers clocks that differ, and pay pages that were opened just before the last stored change.
const recoverMargin = time.Hour

// AdoptRestore makes a database the shop's own in place of a later one that is lost.
// Its Redis keys are new, as the old ones are ahead of it, and the next server looks for the payments that it lacks.
func AdoptRestore(ctx context.Context, db *store.DB, _ Settings) error {
	stored, err := db.Settings(ctx)
	if err != nil {
		return err
	}
	location, err := db.Location(ctx)
	if err != nil {
		return err
	}
	last, err := lastActivity(ctx, db)
	if err != nil {
		return err
	}
	values := checkout.RestoreSettings(stored, last.Add(-recoverMargin))
	values[pinLocation], values[pinInstallation] = location, rand.Text()
	values[pinShop] = cmp.Or(stored[pinShop], firstShop(cmp.Or(stored[pinInstallation], rand.Text())))
	return db.ReplaceSettings(ctx, values)
}

// lastActivity returns a time no later than that of the backup. Ids start with the time.
func lastActivity(ctx context.Context, db *store.DB) (time.Time, error) {
	event, err := db.OrderEvent.Query().Order(ent.Desc(orderevent.FieldID)).First(ctx)
	if event != nil {
		return event.At, nil
	}
	if !ent.IsNotFound(err) {
		return time.Time{}, err
	}
	newest, err := db.User.Query().Order(ent.Desc(user.FieldID)).First(ctx)
	if newest == nil {
		return store.Now(), ent.MaskNotFound(err)
	}
	return newest.RegisteredAt, nil
}

// AdoptCopy makes a database a shop of its own, which cannot reach the original's Redis keys, tokens, passes, webhooks or payments.
// That cannot be undone, so a database that may be the original is refused unless the caller says that it is cloned.
func AdoptCopy(ctx context.Context, db *store.DB, cloned bool) error {
	stored, storedErr := db.Settings(ctx)
	location, err := db.Location(ctx)
	if err := cmp.Or(storedErr, err); err != nil {
		return err
	}
	if cmp.Or(stored[pinLocation], location) == location && !cloned {
		return settingError("database-url", errors.New("this may be the shop's own database, which would lose its webhooks, pass secrets "+
			"and payments for good. Point it at the copy. If it is a cloned disk, a SQLite file or an old dump, add --cloned"))
	}
	// No instance runs on it from here until the end, even if this command is interrupted.
	if err := db.ReplaceSettings(ctx, map[string]string{pinLocation: "a copy that is being adopted", pinInstallation: rand.Text()}); err != nil {
		return err
	}
	err = db.Write(ctx, func(tx *ent.Tx) error {
		if _, err := tx.Webhook.Delete().Exec(ctx); err != nil {
			return err
		}
		return tx.User.Update().Where(user.PassSecretNotNil()).ClearPassSecret().ClearPreviousPassSecret().Exec(ctx)
	})
	if err == nil {
		err = ledger.New(db, nil).DisownPayments(ctx)
	}
	if err != nil {
		return err
	}
	values := checkout.RestoreSettings(stored, time.Time{})
	maps.Copy(values, map[string]string{pinLocation: location, pinShop: rand.Text(), pinSalt: rand.Text(), pinSecret: "", pinSecretHash: "", pinIssuer: ""})
	return db.ReplaceSettings(ctx, values)
}

// AdoptSecret makes the secret in the settings the shop's or, if they have none, a new one that is kept in the database.
func AdoptSecret(ctx context.Context, db *store.DB, settings Settings) error {
	stored, err := db.Settings(ctx)
	if err != nil {
		return err
	}
	made := ""
	if settings.Secret == "" {
		made = rand.Text()
	}
	return db.ReplaceSettings(ctx, map[string]string{pinSecret: made, pinSecretHash: secretHash(settings.Secret + made + stored[pinSalt])})
}

// AdoptPhoneRegion makes the region in the settings the shop's.
func AdoptPhoneRegion(ctx context.Context, db *store.DB, settings Settings) error {
	return db.ReplaceSettings(ctx, map[string]string{pinPhoneRegion: settings.PhoneRegion})
}

// AdoptIssuer makes the identity provider in the settings the shop's.
func AdoptIssuer(ctx context.Context, db *store.DB, settings Settings) error {
	issuer := strings.TrimSpace(settings.OIDCIssuer)
	if issuer == "" {
		return settingError("oidc-issuer", errors.New("must name the new issuer"))
	}
	return db.ReplaceSettings(ctx, map[string]string{pinIssuer: issuer})
}
