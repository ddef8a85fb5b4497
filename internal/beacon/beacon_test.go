package beacon_test

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/cloudflare/circl/ecc/bls12381"
	"github.com/stretchr/testify/require"

	"seckill/ent/column"
	"seckill/internal/beacon"
	"seckill/internal/platform/fault"
	"seckill/test/drandtest"
)

func TestQuicknetsHashVouchesForEachOfItsFields(t *testing.T) {
	require.NoError(t, beacon.VerifyChain(drandtest.Quicknet()))
	for field, change := range map[string]func(*column.Chain){
		"key":        func(c *column.Chain) { c.PublicKey = "a" + c.PublicKey[1:] },
		"short key":  func(c *column.Chain) { c.PublicKey, c.GroupHash = c.PublicKey[:190], c.PublicKey[190:]+c.GroupHash },
		"group":      func(c *column.Chain) { c.GroupHash = "0" + c.GroupHash[1:] },
		"id":         func(c *column.Chain) { c.BeaconID = "default" },
		"period":     func(c *column.Chain) { c.Period++ },
		"big period": func(c *column.Chain) { c.Period += 1 << 32 },
		"genesis":    func(c *column.Chain) { c.Genesis-- },
	} {
		chain := drandtest.Quicknet()
		change(&chain)
		require.Error(t, beacon.VerifyChain(chain), field)
	}
}

func TestRealRoundsGiveTheirPublishedRandomness(t *testing.T) {
	for round, want := range map[int64][2]string{
		42:  {drandtest.QuicknetRound42, "8ada64bae5c6c0f5540a6a13af56e663240edfbd2c76ac6a8f27671eb7259ce3"},
		123: {drandtest.QuicknetRound123, "fb8f7bc29bf24db51871ec8c79f3a1e4bd0557bc0dfcee9ed1d924e69d1c60dc"},
	} {
		randomness, err := beacon.VerifyRound(drandtest.Quicknet(), round, want[0])
		require.NoError(t, err)
		require.Equal(t, want[1], hex.EncodeToString(randomness))
	}
}

func TestARoundHasOnlyOneSignature(t *testing.T) {
	compressed, err := hex.DecodeString(drandtest.QuicknetRound42)
	require.NoError(t, err)
	var point bls12381.G1
	require.NoError(t, point.SetBytes(compressed))
	for name, signature := range map[string]string{
		"another round's": drandtest.QuicknetRound123, "uncompressed": hex.EncodeToString(point.Bytes()), "padded": drandtest.QuicknetRound42 + "00", "negated": "b" + drandtest.QuicknetRound42[1:],
		"the identity": "c0" + strings.Repeat("00", 47), "flagged as uncompressed": "1" + drandtest.QuicknetRound42[1:], "empty": "", "not hex": "z" + drandtest.QuicknetRound42[1:],
	} {
		_, err := beacon.VerifyRound(drandtest.Quicknet(), 42, signature)
		require.ErrorContains(t, err, "not the chain's for round 42", name)
	}
}

func TestOneHonestRelayIsEnoughAndNoOtherIsBelieved(t *testing.T) {
	chain := drandtest.NewChain(t)
	var addresses []string
	var last *drandtest.Relay
	for _, behaviour := range []drandtest.Behaviour{drandtest.Lying, drandtest.Down, drandtest.Down} {
		last = chain.Relay()
		last.Set(behaviour)
		addresses = append(addresses, last.Listen(t))
	}
	relays, err := beacon.New(addresses)
	require.NoError(t, err)
	require.ErrorContains(t, relays.Learn(t.Context()), "relay 1: its key and times give the hash")
	_, err = relays.Chain()
	require.True(t, fault.Is(err, fault.Unavailable))

	last.Set(drandtest.Honest)
	require.NoError(t, relays.Learn(t.Context()))
	known, err := relays.Chain()
	require.NoError(t, err)
	round, err := relays.Fetch(t.Context(), column.Beacon{Chain: known, Round: 7})
	require.NoError(t, err)
	want := sha256.Sum256(chain.Signature(7))
	require.Equal(t, beacon.Round{Signature: hex.EncodeToString(chain.Signature(7)), Randomness: want[:]}, round)

	_, err = relays.Fetch(t.Context(), column.Beacon{Chain: known, Round: known.FirstRoundFrom(time.Now().Add(time.Hour))})
	require.ErrorContains(t, err, "relay 3: HTTP 425")
	last.Set(drandtest.Uncompressed)
	_, err = relays.Fetch(t.Context(), column.Beacon{Chain: known, Round: 7})
	for _, want := range []string{"relay 1: the signature is not", "relay 2: HTTP 503", "relay 3: the signature is not"} {
		require.ErrorContains(t, err, want)
	}
}

func TestRelaysMustAllNameOneChain(t *testing.T) {
	const relay = "https://relay.example/"
	for want, addresses := range map[string][]string{
		"64 digits":  {relay + "quicknet"},
		"two chains": {relay + beacon.Quicknet, relay + strings.Repeat("0", 64)},
		"at most 10": strings.Fields(strings.Repeat(relay+beacon.Quicknet+" ", 11)),
	} {
		_, err := beacon.New(addresses)
		require.ErrorContains(t, err, want)
	}
}
