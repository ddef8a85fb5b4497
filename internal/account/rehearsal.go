package account

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/internal/account/idp"
	"seckill/internal/platform/store"
)

// A permit lets a rehearsal's own issuer make buyers on a running server, which
// needs no setting and fetches nothing. It is the rehearsal's id, an expiry and
// a public key, sealed with the installation's secret. So it gives nobody a new
// power, and its tokens reach only users that are marked as that rehearsal's.
const (
	permitPrefix = "rehearsal~"
	permitEnd    = "~"
	permitLife   = 30 * time.Minute
	permitSize   = 16 + 8 + 65
)

// RehearsalIssuer is the `iss` and the `aud` of a rehearsal's tokens.
func RehearsalIssuer(rehearsal uuid.UUID) string { return rehearsal.URN() }

// RehearsalPermit returns the text to put before each token that the P-256 key checks.
func (s *Service) RehearsalPermit(rehearsal uuid.UUID, key crypto.PublicKey) (string, error) {
	public, ok := key.(*ecdsa.PublicKey)
	if !ok || public.Curve != elliptic.P256() || rehearsal == uuid.Nil {
		return "", errors.New("a permit needs a rehearsal and a P-256 key")
	}
	point, err := public.Bytes()
	expires := binary.BigEndian.AppendUint64(nil, uint64(s.db.Now().Add(permitLife).Unix()))
	return permitPrefix + s.permitKey.Seal(slices.Concat(rehearsal[:], expires, point), nil) + permitEnd, err
}

func (s *Service) verifyRehearsed(ctx context.Context, permitAndToken string) (idp.Person, uuid.UUID, error) {
	sealed, token, _ := strings.Cut(permitAndToken, permitEnd)
	permit, ok := s.permitKey.Open(sealed, permitSize, nil)
	if !ok || s.db.Now().Unix() > int64(binary.BigEndian.Uint64(permit[16:])) {
		return idp.Person{}, uuid.Nil, idp.Refuse("its rehearsal pass has expired, or was made with another secret")
	}
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), permit[16+8:])
	if err != nil {
		return idp.Person{}, uuid.Nil, err
	}
	rehearsal := uuid.UUID(permit[:16])
	name := RehearsalIssuer(rehearsal)
	person, err := idp.Verify(ctx, token, name, name, &oidc.StaticKeySet{PublicKeys: []crypto.PublicKey{key}})
	return person, rehearsal, err
}

// holdRehearsal keeps a rehearsal from ending before the commit. Its goods are
// removed before its users, so no login leaves one behind, and its permit is void from then on.
func (s *Service) holdRehearsal(ctx context.Context, tx *ent.Tx, rehearsal uuid.UUID) error {
	if rehearsal == uuid.Nil {
		return nil
	}
	held, err := tx.Goods.Query().Where(goods.Rehearsal(rehearsal), store.ForChange).IDs(ctx)
	if err == nil && len(held) == 0 {
		return idp.Refuse("its rehearsal is over")
	}
	return err
}
