package text

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
)

func TestANumberIsTheSameFromEveryKeyboard(t *testing.T) {
	for typed, want := range map[string]string{
		"٠١٢٣٤٥٦٧٨٩": "0123456789", "۰۱۲۳۴۵۶۷۸۹": "0123456789", "०९ ০৯ ๐๙ ၀၉ ០៩": "09 09 09 09 09", "１２。５": "12.5",
		"١٬٢٩٩٫٥٠": "1,299.50", "١،٥": "1,5", "\u22125": "-5", "SFー12\u201334": "SF-12-34",
		"\ufffc 42\u200f": "42", "4\ufe0f\u20e32\ufe0f\u20e3": "42", "\u061c4\u00ad2\u2069": "42",
		"コーヒー。": "コーヒー。", "四十二": "四十二",
	} {
		assert.Equal(t, want, Narrow(typed), typed)
	}
	assert.Equal(t, "123456", Compact("١٢٣\u00a0٤\u2013٥\t٦\ufffc"))
}

func TestEveryScriptsDigitsCountFromZeroToNine(t *testing.T) {
	var all []rune
	for r := range unicode.MaxRune {
		if unicode.IsDigit(r) {
			all = append(all, r)
		}
	}
	assert.Equal(t, strings.Repeat("0123456789", len(all)/10), Narrow(string(all)))
}

func TestASearchFindsANumberInOtherDigits(t *testing.T) {
	assert.Equal(t, "iphone15", Searchable("iPhone ١٥\ufffc", nil))
	assert.Equal(t, []string{"15"}, Words("۱۵"))
}
