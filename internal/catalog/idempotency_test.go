package catalog

import (
	"crypto/sha256"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/column"
	"seckill/internal/platform/idempotency"
	"seckill/internal/stock/rules"
)

// If this fails for a field that you have added, give it the tag `json:",omitzero"`. Do not change the texts: shops have stored their hashes.
func TestInputThatUsesNoNewFieldHashesAsItDidInRelease2(t *testing.T) {
	const nilID, money, never = `"00000000-0000-0000-0000-000000000000"`, `"Price":{"Minor":0,"Currency":""}`, `"0001-01-01T00:00:00Z"`
	for text, input := range map[string][]any{
		`[{"Name":"","SKU":null,"Title":null,"Detail":null,"ImageURL":null,` + money + `,"Stock":null,"Variants":[{"id":` + nilID + `,"name":""}]}]`: {
			NewGoods{Variants: column.Variants{{}}},
		},
		`[` + nilID + `,{` + money + `,"Stock":0,"StartsAt":` + never + `,"EndsAt":` + never + `,"PerBuyerLimit":null,"PayWithinSeconds":0,` +
			`"CaptchaKinds":0,"Admission":"","Variants":[{"id":` + nilID + `,"stock":0,"remaining":0}],"PassUntil":null}]`: {
			uuid.Nil, rules.Terms{Variants: column.SaleVariants{{}}},
		},
	} {
		call, err := idempotency.New(new("key"), input...)
		require.NoError(t, err)
		assert.Equal(t, sha256.Sum256([]byte(text)), [32]byte(call.Hash), text)
	}
}
