package purchase

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"seckill/internal/entry"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/sign"
)

const (
	pathLife = time.Minute
	idSize   = len(uuid.Nil)
)

var (
	errInvalidPath = &fault.Error{
		Code: fault.InvalidPath, Field: "path", Message: "This path was not issued to you for this sale. Request a new one.",
	}
	errUnreadableID = fault.Invalid("purchaseId", "BAD_ID", "must be the id that purchase returned")
)

// Path is a buyer's private way into a sale.
type Path struct {
	Token     string
	ExpiresAt time.Time
}

// purchaseKey names one purchase. Paths and purchase ids are both signed forms of it, so neither is stored.
type purchaseKey struct {
	sale, buyer uuid.UUID
	// nonce is a version 7 UUID, and so also says when the path was issued.
	nonce uuid.UUID
}

func (t purchaseKey) issuedAt() time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(t.nonce[:]) >> 16))
}

func (t purchaseKey) expiresAt() time.Time { return t.issuedAt().Add(pathLife) }

// newNonce is dated by the shop's time, as another instance may judge its age.
func newNonce(now time.Time) uuid.UUID {
	nonce := uuid.Must(uuid.NewV7())
	binary.BigEndian.PutUint64(nonce[:], uint64(now.UnixMilli())<<16|uint64(binary.BigEndian.Uint16(nonce[6:])))
	return nonce
}

func join(a, b uuid.UUID) []byte { return append(append(make([]byte, 0, 2*idSize), a[:]...), b[:]...) }

// issuePath seals a nonce and, if there is one, the person.
func (s *Service) issuePath(sale uuid.UUID, to entry.Entrant) Path {
	t := purchaseKey{sale, to.Buyer, newNonce(s.sales.Now())}
	payload := t.nonce[:]
	if to.Person != uuid.Nil {
		payload = join(t.nonce, to.Person)
	}
	return Path{s.pathKey.Seal(payload, join(sale, to.Buyer)), t.expiresAt()}
}

func (s *Service) openPath(token string, sale, buyer uuid.UUID) (_ purchaseKey, person uuid.UUID, _ error) {
	size := idSize
	if sign.Fits(token, 2*idSize) {
		size = 2 * idSize
	}
	payload, genuine := s.pathKey.Open(token, size, join(sale, buyer))
	if !genuine {
		return purchaseKey{}, uuid.Nil, errInvalidPath
	}
	copy(person[:], payload[idSize:])
	return purchaseKey{sale, buyer, uuid.UUID(payload[:idSize])}, person, nil
}

func (s *Service) purchaseID(t purchaseKey) string {
	return s.idKey.Seal(join(t.sale, t.nonce), t.buyer[:])
}

func (s *Service) openPurchaseID(id string, buyer uuid.UUID) (purchaseKey, error) {
	if !sign.Fits(id, 2*idSize) {
		return purchaseKey{}, errUnreadableID
	}
	payload, genuine := s.idKey.Open(id, 2*idSize, buyer[:])
	if !genuine {
		return purchaseKey{}, fault.Missing("purchaseId", "purchase of yours")
	}
	return purchaseKey{uuid.UUID(payload[:idSize]), buyer, uuid.UUID(payload[idSize:])}, nil
}
