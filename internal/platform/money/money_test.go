package money

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func price(amount, code string) (Money, error) {
	number, err := ParseDecimal(amount)
	if err != nil {
		return Money{}, err
	}
	return NewPrice("price", number, code)
}

func TestPricesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[[2]string]string{
		{"19.99", "CNY"}: "CNY 19.99", {" １９。９ ", "cny "}: "CNY 19.90", {".5", "USD"}: "USD 0.50", {"5.", "USD"}: "USD 5.00",
		{"0", "EUR"}: "EUR 0.00", {"1,299.50", "USD"}: "USD 1299.50", {"1,000,000", "JPY"}: "JPY 1000000",
		{"500.00", "JPY"}: "JPY 500", {"1.234", "KWD"}: "KWD 1.234", {"10000000000", "CNY"}: "CNY 10000000000.00",
	} {
		got, err := price(typed[0], typed[1])
		require.NoError(t, err, typed)
		assert.Equal(t, want, got.String())
	}
}

func TestDoubtfulPricesAreRefusedWithTheReason(t *testing.T) {
	for typed, reason := range map[[2]string]string{
		{"1,299", "USD"}: "comma", {"19,99", "EUR"}: "comma", {"1.299,50", "EUR"}: "comma", {"1.299", "EUR"}: "too many decimals",
		{"0.5", "JPY"}: "too many decimals", {"$5", "USD"}: "decimal number", {"1e3", "USD"}: "decimal number", {"", "USD"}: "decimal number",
		{"10²", "USD"}: "decimal number", {"1½", "USD"}: "decimal number", {"-0.01", "USD"}: "negative", {"1", "RMB"}: "ISO 4217", {"1", ""}: "ISO 4217",
		{"10000000000.01", "CNY"}: "at most", {"99999999999999999999", "CNY"}: "too large",
	} {
		_, err := price(typed[0], typed[1])
		assert.ErrorContains(t, err, reason, typed)
	}
}

func TestLargestTotalIsExact(t *testing.T) {
	assert.Equal(t, "CNY 9999999999990000.00", Money{MaxPrice - 1, "CNY"}.Times(1_000_000).String())
}

func TestAmountsAreWrittenAsExactFractions(t *testing.T) {
	for _, code := range []string{"JPY", "USD", "KWD", "CLF", "DEM"} {
		for _, minor := range []int64{0, 1, -1, 9, 10, 99, 100, -100, 999, 1000, 10_001, MaxPrice, math.MaxInt64, math.MinInt64} {
			m, exact := Money{minor, code}, new(big.Rat).SetFrac(big.NewInt(minor), unitsIn(code))
			assert.EqualValues(t, exact.FloatString(Decimals(code)), m.Amount())
			assert.EqualValues(t, exact.Mul(exact, big.NewRat(1_000_000_007, 1)).FloatString(Decimals(code)), m.Sum(1_000_000_007))
		}
	}
}
