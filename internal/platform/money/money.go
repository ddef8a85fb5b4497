// Package money holds amounts as whole numbers of a currency's smallest unit.
package money

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	cldr "golang.org/x/text/currency"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

// MaxPrice is the highest price in a currency's smallest unit. The total of
// the largest order at this price still fits in 64 bits.
const MaxPrice = 1_000_000_000_000

// Money is an exact amount.
type Money struct {
	// Minor counts the smallest unit: cents for USD, yen for JPY.
	Minor    int64
	Currency string
}

// Decimal is a number of plain digits, with an optional sign and point.
type Decimal string

var (
	plain = regexp.MustCompile(`^-?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})$`)
	// A comma is a thousands separator for certain only beside a point or another comma.
	grouped = regexp.MustCompile(`^-?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,})$`)
)

// ParseDecimal reads a number as people type it. Its error continues a sentence that names the field.
func ParseDecimal(typed string) (Decimal, error) {
	number := strings.ReplaceAll(text.Narrow(typed), "。", ".")
	if grouped.MatchString(number) {
		number = strings.ReplaceAll(number, ",", "")
	}
	// Narrow would make "10²" a hundred and two.
	if plain.MatchString(number) && !strings.ContainsFunc(typed, func(r rune) bool { return unicode.Is(unicode.No, r) }) {
		return Decimal(number), nil
	}
	if strings.Contains(number, ",") {
		return "", errors.New(`has a comma, which could mean thousands or decimals; write it like "1299.50"`)
	}
	return "", errors.New(`must be a decimal number such as "19.99", with no currency sign`)
}

// New checks an amount that was given in the named field. It never rounds.
func New(field string, number Decimal, code string) (Money, error) {
	code = strings.ToUpper(text.Narrow(code))
	if _, err := cldr.ParseISO(code); err != nil && !isCurrent(code) {
		return Money{}, unknownCurrency(field)
	}
	amount, ok := new(big.Rat).SetString(string(number))
	if !ok {
		return Money{}, fault.Invalid(field, "NOT_A_NUMBER", "needs a decimal amount")
	}
	switch minor := amount.Mul(amount, new(big.Rat).SetInt(unitsIn(code))); {
	case minor.Sign() < 0:
		return Money{}, fault.Invalid(field, "NEGATIVE", "must not be negative")
	case !minor.IsInt():
		return Money{}, fault.Invalid(field, "TOO_MANY_DECIMALS", "has too many decimals: {currency} has {decimals}", code, Decimals(code))
	case !minor.Num().IsInt64():
		return Money{}, fault.Invalid(field, "TOO_LARGE", "is too large")
	default:
		return Money{minor.Num().Int64(), code}, nil
	}
}

// NewPrice is New for the price of one unit, which must be in a currency that is still in use.
func NewPrice(field string, number Decimal, code string) (Money, error) {
	if !isCurrent(strings.ToUpper(text.Narrow(code))) {
		return Money{}, unknownCurrency(field)
	}
	price, err := New(field, number, code)
	if err == nil && price.Minor > MaxPrice {
		return Money{}, fault.Invalid(field, "TOO_LARGE", "must be at most {max}", Money{MaxPrice, price.Currency})
	}
	return price, err
}

func isCurrent(code string) bool { return code != "" && currency.IsValid(code) }

func unknownCurrency(field string) error {
	return fault.Invalid(field, "UNKNOWN_CURRENCY", "needs an ISO 4217 currency code that is in use, such as CNY or USD")
}

// Decimals returns how many a currency has. It knows withdrawn ones too, as stored amounts outlive their currency.
func Decimals(code string) int {
	if digits, current := currency.GetDigits(code); current {
		return int(digits)
	}
	if withdrawn, err := cldr.ParseISO(code); err == nil {
		digits, _ := cldr.Standard.Rounding(withdrawn)
		return digits
	}
	return 2
}

func unitsIn(code string) *big.Int { return big.NewInt(int64(math.Pow10(Decimals(code)))) }

// Amount writes the amount with all of its currency's decimals.
func (m Money) Amount() Decimal { return m.withPoint(strconv.FormatInt(m.Minor, 10)) }

// Times returns the price of several units.
func (m Money) Times(quantity int) Money {
	return Money{m.Minor * int64(quantity), m.Currency}
}

func (m Money) String() string { return m.Currency + " " + string(m.Amount()) }

// Sum writes the price of any number of units. Those of a whole sale can outgrow 64 bits.
func (m Money) Sum(units int) Decimal {
	return Total(new(big.Int).Mul(big.NewInt(m.Minor), big.NewInt(int64(units))), m.Currency)
}

// Total writes an amount of any size, which is given in the currency's smallest unit.
func Total(minor *big.Int, code string) Decimal {
	return Money{Currency: code}.withPoint(minor.String())
}

// withPoint takes a whole number of the currency's smallest unit.
func (m Money) withPoint(minor string) Decimal {
	decimals := Decimals(m.Currency)
	if decimals == 0 {
		return Decimal(minor)
	}
	digits := strings.TrimPrefix(minor, "-")
	sign := minor[:len(minor)-len(digits)]
	digits = strings.Repeat("0", max(decimals+1-len(digits), 0)) + digits
	point := len(digits) - decimals
	return Decimal(sign + digits[:point] + "." + digits[point:])
}
