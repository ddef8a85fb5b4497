// Package beacon fetches and checks the rounds of a drand chain. A relay is trusted for nothing:
// the chain's hash vouches for its key, and the key for each round.
package beacon

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cloudflare/circl/sign/bls"

	"seckill/ent/column"
)

const (
	// Quicknet is the hash of the public chain that the League of Entropy runs.
	Quicknet = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
	// scheme is the one that seckill can verify.
	scheme = "bls-unchained-g1-rfc9380"
	// The sizes of the compressed forms. Another form of the same signature would give other randomness.
	keySize, signatureSize = 96, 48
)

// HashOf returns the hash that a chain's other fields give.
func HashOf(chain column.Chain) (string, error) {
	key, keyErr := hex.DecodeString(chain.PublicKey)
	group, groupErr := hex.DecodeString(chain.GroupHash)
	if keyErr != nil || groupErr != nil || len(key) != keySize || len(group) != sha256.Size || chain.Period < 1 || chain.Period > math.MaxInt32 {
		return "", errors.New("it is not a chain of the scheme " + scheme)
	}
	times := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, uint32(chain.Period)), uint64(chain.Genesis))
	// drand leaves the id of its default beacon out.
	id := []byte(chain.BeaconID)
	if chain.BeaconID == "default" {
		id = nil
	}
	sum := sha256.Sum256(slices.Concat(times, key, group, id))
	return hex.EncodeToString(sum[:]), nil
}

// VerifyChain refuses a chain whose fields do not give its hash.
func VerifyChain(chain column.Chain) error {
	hash, err := HashOf(chain)
	if err == nil && hash != chain.Hash {
		return fmt.Errorf("its key and times give the hash %s, and not %s", hash, chain.Hash)
	}
	return err
}

// VerifyRound returns the randomness of a round, if the signature is the chain's for it.
func VerifyRound(chain column.Chain, round int64, signature string) ([]byte, error) {
	var key bls.PublicKey[bls.KeyG2SigG1]
	encoded, err := hex.DecodeString(chain.PublicKey)
	if err != nil || key.UnmarshalBinary(encoded) != nil {
		return nil, errors.New("the chain's key cannot be read")
	}
	signed, err := hex.DecodeString(signature)
	message := sha256.Sum256(binary.BigEndian.AppendUint64(nil, uint64(round)))
	if err != nil || len(signed) != signatureSize || !bls.Verify(&key, message[:], signed) {
		return nil, fmt.Errorf("the signature is not the chain's for round %d", round)
	}
	randomness := sha256.Sum256(signed)
	return randomness[:], nil
}
