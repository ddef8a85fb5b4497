// Package drandtest is a drand chain and its relays for tests. It shares no code with the product's verifier.
package drandtest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cloudflare/circl/ecc/bls12381"
	"github.com/cloudflare/circl/sign/bls"
)

const beaconID = "test"

// Chain has a key of its own, and a round every second.
type Chain struct {
	// Hash is in hex.
	Hash string

	key           *bls.PrivateKey[bls.KeyG2SigG1]
	public, group []byte
	genesis       int64
}

// NewChain makes a chain that began an hour ago. It follows from crypto/rand and the clock alone.
func NewChain(t interface {
	Helper()
	Fatal(args ...any)
}) *Chain {
	t.Helper()
	secret := make([]byte, 32)
	_, _ = rand.Read(secret)
	key, err := bls.KeyGen[bls.KeyG2SigG1](secret, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	public, err := key.PublicKey().MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	group := sha256.Sum256(public)
	c := &Chain{key: key, public: public, group: group[:], genesis: time.Now().Add(-time.Hour).Unix()}
	times := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, 1), uint64(c.genesis))
	hash := sha256.Sum256(slices.Concat(times, c.public, c.group, []byte(beaconID)))
	c.Hash = hex.EncodeToString(hash[:])
	return c
}

// Due returns when a round is published.
func (c *Chain) Due(round int64) time.Time { return time.Unix(c.genesis+round-1, 0) }

// Signature returns a round's true signature, whether or not it is due.
func (c *Chain) Signature(round int64) []byte {
	message := sha256.Sum256(binary.BigEndian.AppendUint64(nil, uint64(round)))
	return bls.Sign(c.key, message[:])
}

// Behaviour is how a relay answers.
type Behaviour int32

const (
	// Honest gives the chain, and each round once it is due.
	Honest Behaviour = iota
	// Down answers everything with 503.
	Down
	// Lying gives another genesis time for the chain, and the signature of the round before for a round.
	Lying
	// Uncompressed gives a round's true signature in the form of 96 bytes.
	Uncompressed
)

// Relay serves a chain. It is honest until it is told otherwise.
type Relay struct {
	Chain *Chain

	behaviour atomic.Int32
}

// Relay returns a new relay of the chain.
func (c *Chain) Relay() *Relay { return &Relay{Chain: c} }

// Set changes how the relay answers from now on.
func (r *Relay) Set(b Behaviour) { r.behaviour.Store(int32(b)) }

// Listen serves on loopback until the test ends, and returns the value for --beacon-url.
func (r *Relay) Listen(t testing.TB) string {
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	return server.URL + "/" + r.Chain.Hash
}

// ServeHTTP answers /<hash>/info and /<hash>/public/<round>.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	c, behaviour := r.Chain, Behaviour(r.behaviour.Load())
	number, isRound := strings.CutPrefix(request.URL.Path, "/"+c.Hash+"/public/")
	round, err := strconv.ParseInt(number, 10, 64)
	switch {
	case behaviour == Down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case request.URL.Path == "/"+c.Hash+"/info":
		_ = json.NewEncoder(w).Encode(c.info(behaviour))
	case !isRound || err != nil || round < 1:
		w.WriteHeader(http.StatusNotFound)
	case time.Now().Before(c.Due(round)):
		w.WriteHeader(http.StatusTooEarly)
	default:
		_ = json.NewEncoder(w).Encode(c.round(round, behaviour))
	}
}

func (c *Chain) info(behaviour Behaviour) map[string]any {
	genesis := c.genesis
	if behaviour == Lying {
		genesis += 60
	}
	return map[string]any{
		"public_key": hex.EncodeToString(c.public), "period": 1, "genesis_time": genesis, "hash": c.Hash,
		"groupHash": hex.EncodeToString(c.group), "schemeID": "bls-unchained-g1-rfc9380", "metadata": map[string]string{"beaconID": beaconID},
	}
}

func (c *Chain) round(round int64, behaviour Behaviour) map[string]any {
	signed := round
	if behaviour == Lying {
		signed--
	}
	signature := c.Signature(signed)
	var point bls12381.G1
	if behaviour == Uncompressed && point.SetBytes(signature) == nil {
		signature = point.Bytes()
	}
	randomness := sha256.Sum256(signature)
	return map[string]any{"round": round, "signature": hex.EncodeToString(signature), "randomness": hex.EncodeToString(randomness[:])}
}
