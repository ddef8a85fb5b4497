package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/fault"
)

func TestTextIsCleanedAndOtherwiseKept(t *testing.T) {
	const scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
	for typed, want := range map[string]string{
		"\ufeff\u00a0tea\u3000\r\n": "tea",
		"a\r\nb\rc\u2028d":          "a\nb\nc\nd",
		"cafe\u0301":                "cafe\u0301",
		"\uf900\U0002f800":          "\uf900\U0002f800",
		"\u3164ന്\u200d\u200b":      "ന്\u200d",
		"❤\ufe0f":                   "❤\ufe0f",
		"<i>'＆'":                    "<i>'＆'",
		"一二三四五六七":                   "一二三四五六七",
		scotland:                    scotland,
	} {
		got, err := Paragraphs("detail", typed, 7)
		require.NoError(t, err, typed)
		assert.Equal(t, want, got)
	}
}

func TestUnfitLineIsRefusedByItsFieldsName(t *testing.T) {
	for _, typed := range []string{"", " \u200b", "\u3164", "\u2800\ufe0f", "\u200d\U000e0020\uffa0", "a\nb", "a\x00", "\x1b[0m", "\xff", "a\ufffd", "一二三四五六七八"} {
		_, err := Line("name", typed, 7)
		require.True(t, fault.Is(err, fault.InvalidInput), "%q", typed)
		assert.Equal(t, "name", fault.As(err).Field)
	}
}

func TestOnlyWebAddressesAreURLs(t *testing.T) {
	for typed, accepted := range map[string]bool{
		"HTTPS://example.com/图.png": true, "http://example.com": true,
		"javascript://example.com/%0aalert(1)": false, "data:image/png,": false, "//example.com": false, "https://": false,
	} {
		_, err := URL("imageUrl", typed, MaxURL)
		assert.Equal(t, accepted, err == nil, typed)
	}
}

func TestBlankOptionalTextIsNone(t *testing.T) {
	for _, typed := range []*string{nil, new(""), new(" \ufeff\r\n")} {
		got, err := Optional(Line, "title", typed, 7)
		require.NoError(t, err)
		assert.Nil(t, got)
	}
}

func TestFoldIgnoresCaseWidthAndSpacing(t *testing.T) {
	assert.Equal(t, "iphone 15 strasse", Fold(" ｉＰｈｏｎｅ\u3000 １\u200b５\tStraße"))
}

func TestAURLsRefusalNamesItsCause(t *testing.T) {
	for typed, reason := range map[string]string{
		"https://img.example/100%wool.jpg": "BAD_PERCENT", "img.example/a.jpg": "BAD_URL", "https://img example/a": "BAD_HOST", "https://a:b/": "BAD_HOST",
	} {
		_, err := URL("imageUrl", typed, MaxURL)
		require.Error(t, err, typed)
		assert.Equal(t, reason, fault.As(err).Reason, typed)
	}
}

func TestAPhoneIsOneNumberHoweverItIsPastedAndNeverAnotherCountrys(t *testing.T) {
	const mobile = "+8613800138000"
	for typed, want := range map[string]string{
		"13800138000\ufe0f": mobile, "\u202a+86 138\u20110013\u20118000\u202c": mobile, "138ー0013ー8000": mobile, "138\u22120013\u2e3a8000": mobile,
		"\u3164138 0013 8000": mobile, "0086 13800138000": mobile, "17951 13800138000": mobile, "138-001-38000": mobile,
		"+52 1 55 1234 5678": "+525512345678", "0415 555 2671": "+864155552671", "+1 (415) 555-2671": "+14155552671",
		"(415) 555-2671": "NEEDS_COUNTRY_CODE", "4155552671": "NEEDS_COUNTRY_CODE", "1 (312) 555-2671": "NEEDS_COUNTRY_CODE",
		"0176 12345678": "NEEDS_COUNTRY_CODE", "013800138000": "NEEDS_COUNTRY_CODE", "+49 176 12345678": "+4917612345678", "+86 013800138000": mobile,
		"١٣٨٠٠١٣٨٠٠٠": mobile, "۱۳۸ ۰۰۱۳ ۸۰۰۰": mobile, "१३८००१३८०००": mobile, "\ufffc13800138000": mobile, "(٤١٥) ٥٥٥-٢٦٧١": "NEEDS_COUNTRY_CODE",
	} {
		got, _, err := Phone(typed, "CN")
		if err != nil {
			got = fault.As(err).Reason
		}
		assert.Equal(t, want, got, typed)
	}
	got, _, err := Phone("(415) 555-2671", "US")
	require.NoError(t, err)
	assert.Equal(t, "+14155552671", got)
	got, _, err = Phone("0176 12345678", "DE")
	require.NoError(t, err)
	assert.Equal(t, "+4917612345678", got)
}
