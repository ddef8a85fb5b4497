package identity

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
	"seckill/ent/sale"
	"seckill/ent/user"
	"seckill/internal/checkout"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/ledger"
)

// recoverMargin covers clocks that differ, and pay pages that were opened just before the last stored change.
const recoverMargin = time.Hour

// AdoptRestore makes a database the shop's own in place of a later one that is lost.
// Its Redis keys are new, as the old ones are ahead of it, and the next server looks for the payments that it lacks.
func AdoptRestore(ctx context.Context, db *store.DB) error {
	stored, storedErr := db.Settings(ctx)
	last, err := lastActivity(ctx, db)
	if err := cmp.Or(storedErr, err); err != nil {
		return err
	}
	values := checkout.RestoreSettings(stored, last.Add(-recoverMargin), db.Now())
	values[pinInstallation], values[pinShop] = rand.Text(), cmp.Or(stored[pinShop], firstMark(cmp.Or(stored[pinInstallation], rand.Text())))
	values[homeRow] = home{Nowhere: "a backup whose adoption was interrupted"}.String()
	if err := db.ReplaceSettings(ctx, values); err != nil {
		return err
	}
	return settle(ctx, db, map[string]string{})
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
		return db.Now(), ent.MaskNotFound(err)
	}
	return newest.RegisteredAt, nil
}

// AdoptCopy makes a database a shop of its own, which cannot reach the original's Redis keys, tokens, passes, webhooks, payments or
// draws. That cannot be undone, so a database that may be the original is refused unless the caller says that it is cloned.
func AdoptCopy(ctx context.Context, db *store.DB, cloned bool) error {
	stored, storedErr := db.Settings(ctx)
	here, err := findHome(ctx, db)
	if err := cmp.Or(storedErr, err); err != nil {
		return err
	}
	// No instance starts on a database that shows that it is a copy.
	if evidenceOfCopy(ctx, stored, here) == "" {
		if err := refuseOriginal(ctx, db, cloned); err != nil {
			return fault.Setting("database-url", err)
		}
	}
	// No instance runs on it from here until the end, even if this command is interrupted.
	err = db.ReplaceSettings(ctx, map[string]string{homeRow: home{Nowhere: "a copy whose adoption was interrupted"}.String(), pinInstallation: rand.Text()})
	if err != nil {
		return err
	}
	err = db.Write(ctx, func(tx *ent.Tx) error {
		if _, err := tx.Webhook.Delete().Exec(ctx); err != nil {
			return err
		}
		return tx.User.Update().Where(user.PassSecretNotNil()).ClearPassSecret().ClearPreviousPassSecret().Exec(ctx)
	})
	if err == nil {
		err = ledger.New(db, nil).Disown(ctx)
	}
	if err != nil {
		return err
	}
	values := checkout.RestoreSettings(stored, time.Time{}, db.Now())
	maps.Copy(values, map[string]string{pinShop: rand.Text(), pinSalt: rand.Text(), pinSecret: "", pinSecretHash: "", pinIssuer: ""})
	return settle(ctx, db, values)
}

func refuseOriginal(ctx context.Context, db *store.DB, cloned bool) error {
	const loss = "which would lose its webhooks, pass secrets and payments for good. Point it at the copy"
	if !cloned {
		return errors.New("this may be the shop's own database, " + loss + ". If it is a snapshot, a base backup or a file from another machine, add --cloned")
	}
	served, err := isServed(ctx, db)
	if served {
		return errors.New("an instance is serving " + db.Name + ", " + loss + ", or stop that instance first")
	}
	return err
}

// settle makes where the database lies the shop's home. Its next server gives it its address.
func settle(ctx context.Context, db *store.DB, values map[string]string) error {
	here, err := findHome(ctx, db)
	if err != nil {
		return err
	}
	values[homeRow], values[pinPublicURL], values[store.LocationRow] = here.String(), "", ""
	return db.ReplaceSettings(ctx, values)
}

// AdoptSecret makes a secret the shop's or, if it is empty, a new one that is kept in the database.
func AdoptSecret(ctx context.Context, db *store.DB, secret string) error {
	stored, err := db.Settings(ctx)
	if err != nil {
		return err
	}
	made := ""
	if secret == "" {
		made = rand.Text()
	}
	values := map[string]string{pinSecret: made, pinSecretHash: secretHash(secret + made + stored[pinSalt])}
	if old := stored[pinSecret] + stored[pinSalt]; stored[pinPersonKey] == "" && secretHash(old) == stored[pinSecretHash] {
		values[pinPersonKey] = firstPersonKey(old)
	} else if stored[pinPersonKey] == "" {
		if counted, err := store.RealSales(db.Sale).Where(sale.Active(true), sale.PassUntilNotNil()).Exist(ctx); counted || err != nil {
			return cmp.Or(err, errors.New("a sale with passes counts its persons by the old secret. Start this release once with that, and then adopt the new one"))
		}
	}
	return db.ReplaceSettings(ctx, values)
}

// AdoptPhoneRegion makes a region the shop's.
func AdoptPhoneRegion(ctx context.Context, db *store.DB, region string) error {
	return db.ReplaceSettings(ctx, map[string]string{pinPhoneRegion: region})
}

// AdoptPublicURL makes an address the shop's, or none.
func AdoptPublicURL(ctx context.Context, db *store.DB, address string) error {
	return db.ReplaceSettings(ctx, map[string]string{pinPublicURL: publicURLPin(address)})
}

// AdoptIssuer makes an identity provider the shop's.
func AdoptIssuer(ctx context.Context, db *store.DB, issuer string) error {
	if issuer = strings.TrimSpace(issuer); issuer == "" {
		return fault.Setting("oidc-issuer", errors.New("must name the new issuer"))
	}
	return db.ReplaceSettings(ctx, map[string]string{pinIssuer: issuer})
}
