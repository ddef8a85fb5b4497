package stripe

import (
	"math"
	"strings"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

// maxAmount is the most that Stripe takes by any method: twelve digits.
const maxAmount = 999_999_999_999

// minimums are the smallest payments, in Stripe's units, for an account that settles in the currency.
// None settles in CNY; its entry is below the minimum of every currency that Alipay and WeChat Pay settle in.
var minimums = map[string]int64{
	"AED": 200, "AUD": 50, "BRL": 50, "CAD": 50, "CHF": 50, "CNY": 200, "CZK": 1500, "DKK": 250, "EUR": 50, "GBP": 30, "HKD": 400, "HUF": 17500,
	"INR": 50, "JPY": 50, "MXN": 1000, "MYR": 200, "NOK": 300, "NZD": 50, "PLN": 200, "RON": 200, "SEK": 300, "SGD": 50, "THB": 1000, "USD": 50,
}

// Accepts refuses an amount that is too small, too fine or too large.
func (*Provider) Accepts(amount money.Money) error {
	units, err := toStripe(amount)
	if least := minimums[amount.Currency]; err == nil && units < least {
		return fault.Because(fault.InvalidState, "AMOUNT_NOT_TAKEN", "Stripe cannot take {amount}: it takes no payment under {min}.", amount, fromStripe(least, amount.Currency))
	}
	return err
}

// AcceptsRefund refuses an amount that is too fine. A refund has no minimum.
func (*Provider) AcceptsRefund(amount money.Money) error {
	_, err := toStripe(amount)
	return err
}

// digits is the number of decimals in Stripe's amounts, which is not always
// the currency's own. ISK and UGX have none, and are sent with two; MGA has two, and is sent with none.
func digits(code string) int {
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	default:
		return 2
	}
}

// scale returns the ratio of Stripe's amount to ours.
func scale(code string) (stripe, ours int64) {
	shift := digits(code) - money.Decimals(code)
	return int64(math.Pow10(max(shift, 0))), int64(math.Pow10(max(-shift, 0)))
}

// toStripe never rounds: the buyer pays the order's total or nothing.
func toStripe(amount money.Money) (int64, error) {
	stripe, ours := scale(amount.Currency)
	step := ours
	if digits(amount.Currency) == 3 {
		step *= 10 // Stripe wants the third decimal to be 0.
	}
	if amount.Minor%step != 0 {
		return 0, fault.Because(fault.InvalidState, "AMOUNT_NOT_TAKEN", "Stripe cannot take {amount}: it takes only multiples of {step}.",
			amount, money.Money{Minor: step, Currency: amount.Currency})
	}
	if amount.Minor/ours > maxAmount/stripe {
		return 0, tooLarge(amount)
	}
	return amount.Minor / ours * stripe, nil
}

func fromStripe(amount int64, code string) money.Money {
	code = strings.ToUpper(code)
	stripe, ours := scale(code)
	return money.Money{Minor: amount * ours / stripe, Currency: code}
}
