package entry

import (
	"crypto/ed25519"
	"maps"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const passTime = 1_900_000_000

func signAndOpen(t *testing.T, method jwt.SigningMethod, key any, changes jwt.MapClaims) (passClaims, error) {
	t.Helper()
	claims := jwt.MapClaims{"sub": "7", "sale": "s", "person": "8", "exp": passTime + 60}
	maps.Copy(claims, changes)
	pass, err := jwt.NewWithClaims(method, claims).SignedString(key)
	require.NoError(t, err)
	return openPass(pass, jwt.VerificationKeySet{Keys: []jwt.VerificationKey{[]byte("secret")}}, time.Unix(passTime, 0))
}

func TestAPassWorksAsTheUsualLibrariesWriteIt(t *testing.T) {
	for _, method := range []jwt.SigningMethod{jwt.SigningMethodHS256, jwt.SigningMethodHS384, jwt.SigningMethodHS512} {
		for _, changes := range []jwt.MapClaims{
			nil,
			{"jti": 12, "iss": 1, "aud": map[string]int{"a": 1}, "iat": "today", "roles": []int{1}},
			{"sub": 7, "person": 8},
			{"exp": passTime + 0.25, "nbf": passTime - 0.25},
			{"exp": passTime - 4, "nbf": passTime + 5},
			{"exp": "1900000060", "nbf": nil},
		} {
			got, err := signAndOpen(t, method, []byte("secret"), changes)
			require.NoError(t, err, changes)
			assert.Equal(t, passClaims{subject: "7", sale: "s", person: "8"}, got)
		}
		_, err := signAndOpen(t, method, []byte("another"), nil)
		require.ErrorContains(t, err, "is not signed")
	}
}

func TestAPassIsNeverUnsignedOrSignedWithAKeyPair(t *testing.T) {
	for method, key := range map[jwt.SigningMethod]any{
		jwt.SigningMethodNone: jwt.UnsafeAllowNoneSignatureType, jwt.SigningMethodEdDSA: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
	} {
		_, err := signAndOpen(t, method, key, nil)
		require.ErrorContains(t, err, "HS256, HS384 or HS512")
	}
}

func TestAPassesRefusalNamesOnlyTheClaimThatIsWrong(t *testing.T) {
	for name, values := range map[string][]any{
		"sub": {nil, true, 7.5}, "sale": {nil, []int{1}}, "person": {false, 8.5},
		"exp": {nil, "tomorrow", passTime * 1000}, "nbf": {"today", passTime * 1000},
	} {
		for _, value := range values {
			_, err := signAndOpen(t, jwt.SigningMethodHS256, []byte("secret"), jwt.MapClaims{name: value})
			require.Error(t, err, "%s %v", name, value)
			for _, other := range []string{"sub", "sale", "person", "exp", "nbf"} {
				if other == name {
					assert.Contains(t, err.Error(), other)
				} else {
					assert.NotContains(t, err.Error(), other)
				}
			}
		}
	}
}
