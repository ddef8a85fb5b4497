package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// plainLetters are for letters whose accent Unicode does not take off.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe")

// Words returns the words of text without case, accents, width or punctuation.
// Chinese has no spaces between words, so each of its characters counts as one.
func Words(value string) []string {
	var spaced strings.Builder
	for _, r := range norm.NFD.String(plainLetters.Replace(Fold(value))) {
		switch isAccent := r >= 0x300 && r <= 0x36F; {
		case isAccent:
		case unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.So) && !isApostrophe(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(norm.NFC.String(spaced.String()))
}

// Searchable returns the text in which a search looks for its Words. It runs the words together, so that "iphone15"
// finds "iPhone 15". The result is stored, so a change to it, to Words or to Fold needs a migration that refolds.
func Searchable(name string, title *string) string {
	folded := strings.Join(Words(name), "")
	if title != nil {
		folded += "\n" + strings.Join(Words(*title), "")
	}
	return folded
}

// isApostrophe is true of the one apostrophe that Unicode counts as a letter.
func isApostrophe(r rune) bool { return r == 'ʼ' }
