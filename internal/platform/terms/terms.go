// Package terms says under which terms an order is found, and writes them to the table order_terms. That table is
// derived from the orders, which have the last word. A change to the terms needs a migration that runs Rebuild.
package terms

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"github.com/nyaruka/phonenumbers"

	"seckill/internal/platform/text"
)

// maxPaired is the most words of a name whose every pair gets a term. A pair is rare even where both its words are common.
const maxPaired = 6

// Term is the hash of something that a caller may say.
type Term int64

func term(parts ...string) Term {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return Term(binary.BigEndian.Uint64(sum[:])) //nolint:gosec // Any 64 bits will do.
}

func pair(a, b string) Term { return term("pair", min(a, b), max(a, b)) }

// Number is the term of an order's number, given in lower case.
func Number(number string) Term { return term("number", number) }

// Order is what an order's terms come from. A text that it lacks is empty.
type Order struct {
	ID                         uuid.UUID
	Recipient, Phone, Tracking string
}

// Terms returns each of the order's terms once.
func (o Order) Terms() []Term {
	all := append(ofName(o.Recipient), Number(o.ID.String()[28:]))
	if number, err := phonenumbers.Parse(o.Phone, ""); err == nil {
		national := phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(number, phonenumbers.NATIONAL))
		for _, form := range []string{o.Phone, national, phonenumbers.GetNationalSignificantNumber(number)} {
			all = append(all, term("phone", strings.TrimLeft(form, "0")))
		}
	}
	if code := text.Searchable(o.Tracking, nil); code != "" {
		all = append(all, term("tracking", code))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func ofName(name string) (all []Term) {
	words := text.Words(name)
	if len(words) == 0 {
		return nil
	}
	all = append(all, term("name", strings.Join(words, "")))
	// O'Brien and Anne-Marie are also typed as one word.
	for part := range strings.FieldsSeq(name) {
		if joined := text.Searchable(part, nil); joined != "" && !strings.ContainsFunc(joined, isHan) {
			words = append(words, joined)
		}
	}
	words = distinct(words)
	for i, word := range words {
		all = append(all, term("name", word))
		if len(words) > maxPaired {
			all = append(all, term("long name", word))
			continue
		}
		for _, earlier := range words[:i] {
			all = append(all, pair(earlier, word))
		}
	}
	return all
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// Reading is one thing that a search may mean. An order must have all of its terms, of which the first is likely the rarest.
type Reading []Term

// Matches reports whether an order with some terms fits the reading.
func (r Reading) Matches(has []Term) bool {
	return !slices.ContainsFunc(r, func(t Term) bool { return !slices.Contains(has, t) })
}

// OfAddress returns the readings of a search as a recipient and as a phone.
func OfAddress(typed string) (all []Reading) {
	words := text.Words(typed)
	if len(words) == 0 {
		return nil
	}
	all = append(all, Reading{term("name", strings.Join(words, ""))})
	if different := distinct(words); len(words) > 1 {
		var each Reading
		for _, word := range different {
			each = append(each, term("name", word))
		}
		if last := len(different) - 1; last == 0 {
			all = append(all, each)
		} else {
			all = append(all, append(Reading{pair(different[0], different[last])}, each[1:last]...),
				append(Reading{term("long name", different[0])}, each[1:]...))
		}
	}
	for _, form := range phoneForms(typed) {
		all = append(all, Reading{term("phone", form)})
	}
	return all
}

// phoneForms keeps a number that has a plus to its country. Any other may be national, or dialled from abroad.
func phoneForms(typed string) []string {
	typed = strings.TrimPrefix(text.Fold(typed), "tel:")
	digits := phonenumbers.NormalizeDigitsOnly(typed)
	if digits == "" || strings.ContainsFunc(typed, unicode.IsLetter) {
		return nil
	}
	international := func(digits string) string {
		e164, _, _ := text.Phone("+"+digits, "")
		return cmp.Or(e164, "+"+digits)
	}
	if strings.Contains(typed, "+") {
		return []string{international(digits)}
	}
	bare := strings.TrimLeft(digits, "0")
	return distinct([]string{bare, international(bare), international(strings.TrimPrefix(digits, "011"))})
}

// OfTracking returns the reading of a search as a tracking number.
func OfTracking(typed string) Reading { return Reading{term("tracking", text.Searchable(typed, nil))} }
