// Package text cleans and bounds what people type.
package text

import (
	"errors"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"seckill/internal/platform/fault"
)

// MaxURL is the length limit of a web address, in characters.
const MaxURL = 2000

// Rule cleans a field's text and checks it against a limit in characters.
type Rule func(field, value string, limit int) (string, error)

// Line accepts text without line breaks.
func Line(field, value string, limit int) (string, error) {
	value, err := Paragraphs(field, value, limit)
	if err == nil && strings.Contains(value, "\n") {
		return "", fault.Invalid(field, "NOT_ONE_LINE", "must be a single line")
	}
	return value, err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

// Paragraphs accepts text with line breaks, which it writes as \n. Between its outer blanks, the text is otherwise kept as typed.
func Paragraphs(field, value string, limit int) (string, error) {
	if err := Intact(field, value); err != nil {
		return "", err
	}
	value = strings.TrimRightFunc(strings.TrimLeftFunc(lineEnds.Replace(value), isBlank), func(r rune) bool { return isBlank(r) && !shapesLast(r) })
	if IsEmpty(value) {
		return "", fault.Invalid(field, "EMPTY", "must not be empty")
	}
	if length := utf8.RuneCountInString(value); length > limit {
		return "", fault.Invalid(field, "TOO_LONG", "has {length} characters; the limit is {limit}", length, limit)
	}
	if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return "", fault.Invalid(field, "CONTROL_CHARACTER", "contains a control character")
	}
	return value, nil
}

// Intact refuses invalid UTF-8, and the U+FFFD that decoders put in place of it or of a lone surrogate.
func Intact(field, value string) error {
	if strings.ContainsRune(value, utf8.RuneError) {
		return fault.Invalid(field, "DAMAGED_TEXT", "has a character that was damaged on the way; send whole characters in UTF-8")
	}
	return nil
}

// URL accepts an http or https address, so that a page may link to it.
func URL(field, value string, limit int) (string, error) {
	value, err := Line(field, value, limit)
	if err != nil {
		return "", err
	}
	address, err := url.Parse(value)
	if _, badEscape := errors.AsType[url.EscapeError](err); badEscape {
		return "", fault.Invalid(field, "BAD_PERCENT", "has a % that starts no escape; write it as %25")
	}
	if scheme, _, _ := strings.Cut(strings.ToLower(value), "://"); scheme != "https" && scheme != "http" {
		return "", fault.Invalid(field, "BAD_URL", "must be a full address that starts with https:// or http://")
	}
	if err != nil || address.Host == "" {
		return "", fault.Invalid(field, "BAD_HOST", "needs a valid host name after the //, and a port that is a number if it has one")
	}
	return value, nil
}

// Optional applies rule, and takes blank text for none, as forms send it.
func Optional(rule Rule, field string, value *string, limit int) (*string, error) {
	if value == nil || IsEmpty(*value) {
		return nil, nil
	}
	clean, err := rule(field, *value, limit)
	return &clean, err
}

// Fold returns the form in which names are compared: one case, one width, single spaces.
func Fold(value string) string {
	return strings.Join(strings.Fields(cases.Fold().String(Narrow(value))), " ")
}

// IsEmpty reports whether text shows as nothing.
func IsEmpty(value string) bool { return strings.TrimFunc(value, isBlank) == "" }

func isBlank(r rune) bool { return unicode.IsSpace(r) || isInvisible(r) }

// isInvisible is Unicode's Default_Ignorable_Code_Point, the other format characters, two symbols that are drawn as nothing,
// and the mark that copying leaves in place of a picture.
func isInvisible(r rune) bool {
	const blankBraille, nullNotehead, objectReplacement = 0x2800, 0x1D159, 0xFFFC
	return r >= utf8.RuneSelf && (r == blankBraille || r == nullNotehead || r == objectReplacement || (!unicode.Is(unicode.Prepended_Concatenation_Mark, r) &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)))
}

// shapesLast is true of what changes the look of the character before it: joiners, variation selectors and the tags of flags.
func shapesLast(r rune) bool {
	return r > 0xFFFF || unicode.In(r, unicode.Join_Control, unicode.Variation_Selector)
}
