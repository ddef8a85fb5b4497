package claim

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnIDIsAStringOrAWholeNumberInAnySpelling(t *testing.T) {
	for raw, want := range map[string]string{
		`"007"`: "007", `null`: "", `70`: "70", `70.0`: "70", `7E1`: "70", `0`: "0", `9007199254740993`: "9007199254740993",
	} {
		got, ok := ID([]byte(raw))
		assert.True(t, ok, raw)
		assert.Equal(t, want, got, raw)
	}
	for _, raw := range []string{`7.5`, `true`, `[7]`, `{}`, `1e300`, `1e999999`} {
		_, ok := ID([]byte(raw))
		assert.False(t, ok, raw)
	}
}

func TestATimeIsSecondsInAnySpelling(t *testing.T) {
	for _, raw := range []string{`1900000000`, `1900000000.789`, `1.9E9`, `"1900000000"`} {
		got, ok := Time([]byte(raw))
		assert.True(t, ok, raw)
		assert.EqualValues(t, 1900000000, got.Unix(), raw)
	}
	for _, raw := range []string{`"2030-01-31T12:00:00Z"`, `""`, `true`, `1e999`} {
		_, ok := Time([]byte(raw))
		assert.False(t, ok, raw)
	}
}
