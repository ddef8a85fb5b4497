// Package idempotency makes a call harmless to repeat under a key that its caller chooses. Keys are kept for good.
package idempotency

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/keyedcall"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

const maxKey = 255

// ErrReused refuses a key that comes again with other input.
var ErrReused = fault.Invalid("idempotencyKey", "KEY_REUSED", "was used before with other input; send the same input again, or use a new key")

// Call is a key, and a hash of what was sent with it. Both are nil for a call without a key.
type Call struct {
	Key  *string
	Hash []byte
}

// New hashes the JSON of input, which must not have been given ids of its own yet. Stored hashes outlive
// releases, so a field that is added to input must be left out of that JSON while it is not used.
func New(key *string, input ...any) (Call, error) {
	key, err := text.Optional(text.Line, "idempotencyKey", key, maxKey)
	if key == nil || err != nil {
		return Call{}, err
	}
	encoded, err := json.Marshal(input)
	hash := sha256.Sum256(encoded)
	return Call{key, hash[:]}, err
}

// Create is for a call that makes a row, which stores the key and the hash. It runs create
// unless find has the row of an earlier call. Of two calls at once, a unique index lets one create.
func Create[Row any](c Call, find func(key string) (*Row, error), hashOf func(*Row) []byte, create func() (*Row, error)) (*Row, error) {
	if c.Key == nil {
		return create()
	}
	row, err := find(*c.Key)
	if ent.IsNotFound(err) {
		if row, err = create(); store.IsDuplicate(err) {
			row, err = find(*c.Key)
		}
	}
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(hashOf(row), c.Hash) {
		return nil, ErrReused
	}
	return row, nil
}

// Change is for a call that changes a row, which tx has locked. It returns the earlier call if this one is a repeat.
// Otherwise it stores this one with its result, and the caller goes on to make the change in tx.
func (c Call) Change(ctx context.Context, tx *ent.Tx, owner uuid.UUID, name string, result []byte) (*ent.KeyedCall, error) {
	if c.Key == nil {
		return nil, nil
	}
	earlier, err := tx.KeyedCall.Query().Where(keyedcall.OwnerID(owner), keyedcall.Name(name), keyedcall.IdempotencyKey(*c.Key)).Only(ctx)
	if ent.IsNotFound(err) {
		err = tx.KeyedCall.Create().SetOwnerID(owner).SetName(name).SetIdempotencyKey(*c.Key).SetInputHash(c.Hash).SetResult(result).Exec(ctx)
	}
	// A repeat would have waited for the row's lock, so a duplicate is a call about another row.
	if store.IsDuplicate(err) || (earlier != nil && !bytes.Equal(earlier.InputHash, c.Hash)) {
		return nil, ErrReused
	}
	return earlier, err
}
