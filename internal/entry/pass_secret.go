package entry

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/idempotency"
	"seckill/internal/platform/store"
)

// passSecrets holds the pass secrets of the merchants who have an active sale with passes.
type passSecrets struct {
	loader     *batch.Loader[ent.User]
	byMerchant sync.Map
}

func newPassSecrets(db *store.DB) *passSecrets {
	return &passSecrets{loader: batch.NewLoader(func(u *ent.User) uuid.UUID { return u.ID },
		func(ctx context.Context, ids []uuid.UUID) ([]*ent.User, error) { return readSecrets(ctx, db, ids) })}
}

func readSecrets(ctx context.Context, db *store.DB, merchants []uuid.UUID) ([]*ent.User, error) {
	return db.User.Query().Where(store.IDIn(user.FieldID, merchants)).Select(user.FieldPassSecret, user.FieldPreviousPassSecret).All(ctx)
}

// of calls a store only for a sale that is newer than the last refresh.
func (p *passSecrets) of(ctx context.Context, merchant uuid.UUID) (jwt.VerificationKeySet, error) {
	if held, found := p.byMerchant.Load(merchant); found {
		return held.(jwt.VerificationKeySet), nil
	}
	owner, err := p.loader.Load(ctx, merchant)
	if owner == nil {
		return jwt.VerificationKeySet{}, err
	}
	return p.keep(owner), nil
}

func (p *passSecrets) keep(merchant *ent.User) (secrets jwt.VerificationKeySet) {
	for _, secret := range []string{merchant.PassSecret, merchant.PreviousPassSecret} {
		if secret != "" {
			secrets.Keys = append(secrets.Keys, []byte(secret))
		}
	}
	p.byMerchant.Store(merchant.ID, secrets)
	return secrets
}

// RefreshPassSecrets learns of rotations on any instance. While no sale has passes, it calls no store.
func (s *Service) RefreshPassSecrets(ctx context.Context) error {
	needed := map[uuid.UUID]bool{}
	for _, active := range s.sales.Active() {
		if active.PassUntil != nil {
			needed[active.MerchantID] = true
		}
	}
	for merchant := range s.secrets.byMerchant.Range {
		if !needed[merchant.(uuid.UUID)] {
			s.secrets.byMerchant.Delete(merchant)
		}
	}
	if len(needed) == 0 {
		return nil
	}
	merchants, err := readSecrets(ctx, s.db, slices.Collect(maps.Keys(needed)))
	for _, merchant := range merchants {
		s.secrets.keep(merchant)
	}
	return err
}

// RotatePassSecret gives the named merchant, or else the caller, a new secret. The one before goes on working until the next call.
// A repeat with the same key gets the same secret, for as long as that works.
func (s *Service) RotatePassSecret(ctx context.Context, caller access.Caller, named *uuid.UUID, idempotencyKey *string) (string, error) {
	id := *cmp.Or(named, &caller.User)
	if !caller.Manages(id) {
		return "", fault.New(fault.Forbidden, "Only operators may name another merchant.")
	}
	call, err := idempotency.New(idempotencyKey, id)
	if err != nil {
		return "", err
	}
	var merchant *ent.User
	secret := rand.Text() + rand.Text()
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		if merchant, err = store.RealUsers(tx.User).Where(user.ID(id), user.RoleNEQ(user.RoleBuyer), store.ForChange).Only(ctx); err != nil {
			return err
		}
		// The key is the caller's own, so that nobody else can read the secret by guessing it.
		earlier, err := call.Change(ctx, tx, caller.User, "rotatePassSecret", digest(secret))
		switch {
		case err != nil:
		case earlier == nil:
			merchant, err = merchant.Update().SetPreviousPassSecret(merchant.PassSecret).SetPassSecret(secret).Save(ctx)
		case bytes.Equal(earlier.Result, digest(merchant.PassSecret)):
			secret = merchant.PassSecret
		case bytes.Equal(earlier.Result, digest(merchant.PreviousPassSecret)):
			secret = merchant.PreviousPassSecret
		default:
			return fault.Because(fault.InvalidState, "SECRET_REPLACED", "The secret that this key made has since been replaced. Use a new key.").At("idempotencyKey")
		}
		return err
	})
	if ent.IsNotFound(err) {
		return "", fault.Missing("merchantId", "merchant")
	} else if err != nil {
		return "", err
	}
	s.secrets.keep(merchant)
	return secret, nil
}

func digest(secret string) []byte { return new(sha256.Sum256([]byte(secret)))[:] }
