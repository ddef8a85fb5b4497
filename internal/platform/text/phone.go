package text

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"seckill/internal/platform/fault"
)

const maxPhone = 100

// KnownRegion reports whether region is an ISO 3166 code that has phone numbers.
func KnownRegion(region string) bool { return phonenumbers.GetSupportedRegions()[region] }

// CallingCode is the country code that Phone supplies in a region, such as 86.
func CallingCode(region string) int { return phonenumbers.GetCountryCodeForRegion(region) }

// Phone returns the one E.164 form of the field "phone", and whether the number
// can be a mobile's. The region supplies a missing country code.
func Phone(typed, region string) (e164 string, mobile bool, err error) {
	if len(typed) > maxPhone {
		return "", false, fault.Invalid("phone", "BAD_PHONE", "is too long for a phone number")
	}
	typed = oldMexican.ReplaceAllString(strings.TrimPrefix(Narrow(typed), "tel:"), "+52$1")
	number, err := phonenumbers.ParseAndKeepRawInput(typed, region)
	// The library would read letters as keypad digits, and so turn a typo into someone else's number.
	if err != nil || strings.ContainsFunc(typed, unicode.IsLetter) || number.GetExtension() != "" || !phonenumbers.IsValidNumber(number) {
		return "", false, fault.Invalid("phone", "BAD_PHONE", "is not a valid number; one from outside {region} needs its country code, such as +44", region)
	}
	kind := phonenumbers.GetNumberType(number)
	mobile = kind == phonenumbers.MOBILE || kind == phonenumbers.FIXED_LINE_OR_MOBILE
	if number.GetCountryCodeSource() == phonenumbers.PhoneNumber_FROM_DEFAULT_COUNTRY && mayBeForeign(typed, number, mobile) {
		return "", false, fault.Invalid("phone", "NEEDS_COUNTRY_CODE", "is not written as numbers are in {region}; give it with its country code, such as +1", region)
	}
	return phonenumbers.Format(number, phonenumbers.E164), mobile, nil
}

var (
	// oldMexican has the 1 that Mexico's mobile numbers lost in 2019, and that address books keep.
	oldMexican    = regexp.MustCompile(`^\+52[ -]?1((?:\D*\d){10})$`)
	northAmerican = regexp.MustCompile(`^(1[ .-]?\([2-9]\d\d\)|1[ .-][2-9]\d\d|\([2-9]\d\d\))[ .-]*\d{3}[ .-]\d{4}$`)
)

// mayBeForeign spots digits that only happen to be a number of the region: they are grouped as in North America,
// are a landline's without the prefix that its own people write, or are a mobile's with a 0 that they do not.
func mayBeForeign(typed string, number *phonenumbers.PhoneNumber, mobile bool) bool {
	if number.GetCountryCode() != 1 && northAmerican.MatchString(typed) {
		return true
	}
	national := phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(number, phonenumbers.NATIONAL))
	digits := phonenumbers.NormalizeDigitsOnly(typed)
	if mobile {
		return strings.HasPrefix(digits, "0") && !strings.HasPrefix(national, "0")
	}
	return len(digits) < len(national)
}
