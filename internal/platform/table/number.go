package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	cldr "golang.org/x/text/currency"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/text"
)

var (
	numberMarks = strings.NewReplacer("。", ".", "٫", ".", "٬", " ", "’", " ", "'", " ", "−", "-")
	// markedNumber has what stands before the figures, the figures, and what follows them.
	markedNumber = regexp.MustCompile(`^([\pL\p{Sc}]*) ?(-?[\d.,][\d., ]*?) ?([\pL\p{Sc}]*)$`)
	twoWays      = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	// Each has the whole part and the decimals. Groups of two are India's.
	spellings = []*regexp.Regexp{
		regexp.MustCompile(`^(-?\d{1,30})(?:[.,](\d{1,30}))?$`),
		regexp.MustCompile(`^(-?[1-9]\d{0,2}(?: \d{3}){1,9})(?:[.,](\d{1,30}))?$`),
		regexp.MustCompile(`^(-?[1-9]\d{0,2}(?:,\d{2,3}){0,9},\d{3})(?:\.(\d{1,30}))?$`),
		regexp.MustCompile(`^(-?[1-9]\d{0,2}(?:\.\d{3}){1,9})(?:,(\d{1,30}))?$`),
	}
	ungroup = strings.NewReplacer(" ", "", ",", "", ".", "")
)

// number returns a cell's plain digits, and the word or sign beside them.
func (r *Row) number(column string, whole bool) (number money.Decimal, mark string) {
	cell := r.Code(column)
	if cell == "" {
		return "", ""
	}
	parts := markedNumber.FindStringSubmatch(numberMarks.Replace(text.Narrow(cell)))
	// Narrow would make "10²" a hundred and two.
	if parts != nil && !strings.ContainsFunc(cell, func(r rune) bool { return unicode.Is(unicode.No, r) }) {
		figures, mark := parts[2], parts[1]+parts[3]
		if twoWays.MatchString(figures) {
			// 1,200 is a whole number in only one reading, and 1,000 in both.
			if whole && !strings.HasSuffix(figures, "000") {
				return money.Decimal(ungroup.Replace(figures)), mark
			}
			r.refuseCell(column, "AMBIGUOUS_NUMBER", "which could have thousands or decimals; write it without a separator for thousands")
			return "", ""
		}
		for _, spelling := range spellings {
			if found := spelling.FindStringSubmatch(figures); found != nil {
				return money.Decimal(ungroup.Replace(found[1]) + "." + cmp.Or(found[2], "0")), mark
			}
		}
	}
	r.refuseCell(column, "BAD_NUMBER", "which is not a number")
	return "", ""
}

// Int reads a whole number that fits the API's Int.
func (r *Row) Int(column string) *int {
	number, mark := r.number(column, true)
	if number == "" {
		return nil
	}
	digits, decimals, _ := strings.Cut(string(number), ".")
	value, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || mark != "" || strings.Trim(decimals, "0") != "" {
		r.refuseCell(column, "BAD_NUMBER", "but must be a whole number of at most 2147483647")
		return nil
	}
	return new(int(value))
}

// Price reads a price in a currency, whose sign or code may stand beside it, and returns it in the smallest unit.
func (r *Row) Price(column, currency string) *int64 {
	number, mark := r.number(column, money.Decimals(currency) == 0)
	if number == "" {
		return nil
	}
	price, err := money.New(column, number, currency)
	if err == nil && price.Minor > money.MaxPrice {
		_, err = money.NewPrice(column, number, currency)
	}
	if err == nil && mark != "" && !isSignOf(currency, mark) {
		err = fault.Invalid(column, "OTHER_CURRENCY", "must be in {currency}, with no other sign or word beside it", currency)
	}
	if r.Refuse(err); err != nil {
		return nil
	}
	return &price.Minor
}

func isSignOf(code, mark string) bool {
	signs := map[string][]string{"CNY": {"元", "RMB"}, "JPY": {"円"}}[code]
	if unit, err := cldr.ParseISO(code); err == nil {
		signs = append(signs, fmt.Sprint(cldr.Symbol(unit)), fmt.Sprint(cldr.NarrowSymbol(unit)))
	}
	return slices.ContainsFunc(append(signs, code), func(sign string) bool { return strings.EqualFold(text.Narrow(sign), mark) })
}

// PriceCell writes a price so that it reads one way, even in a currency with three decimals.
func PriceCell(price money.Money) string {
	cell := string(price.Amount())
	if twoWays.MatchString(cell) {
		return "\t" + cell + "0"
	}
	return cell
}
