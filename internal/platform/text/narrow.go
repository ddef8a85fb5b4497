package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Narrow undoes what keyboards and copying add to a number or a code. Every script's digits, dashes and separators become
// ASCII, as do full-width forms, and invisible marks and surrounding space go. web/shared/typed.js does the same for the pages.
func Narrow(value string) string {
	var last rune
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		const keycap = 0x20E3
		if r == keycap || isInvisible(r) {
			return -1
		}
		last = plain(r, last)
		return last
	}, norm.NFKC.String(value)))
}

// plain returns the ASCII character that r stands for after last, or else r.
func plain(r, last rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.IsDigit(r):
		// Unicode keeps each script's digits in a row from 0 to 9, and some rows adjoin.
		first := r
		for unicode.IsDigit(first - 1) {
			first--
		}
		return '0' + (r-first)%10
	case unicode.Is(unicode.Dash, r):
		return '-'
	// A Japanese keyboard types this for a hyphen. After kana it is a letter.
	case r == 'ー' && last > 0 && last < utf8.RuneSelf:
		return '-'
	case r == '٫', r == '。' && unicode.IsDigit(last):
		return '.'
	case r == '٬', r == '،':
		return ','
	default:
		return r
	}
}

// Compact is Narrow without the spaces and dashes by which people group the characters of a code.
func Compact(value string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(Narrow(value)), ""), "-", "")
}
