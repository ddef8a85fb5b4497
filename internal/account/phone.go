package account

import (
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"seckill/internal/fault"
	"seckill/internal/text"
)

const maxPhone = 100

// KnownRegion reports whether region is an ISO 3166 code that has phone numbers.
func KnownRegion(region string) bool { return phonenumbers.GetSupportedRegions()[region] }

// parsePhone returns the one E.164 form of a mobile number, so that no spelling makes a second account.
func (s *Service) parsePhone(typed string) (string, error) {
	if len(typed) > maxPhone {
		return "", fault.Invalid("phone", "is too long for a phone number")
	}
	typed = strings.TrimPrefix(text.Narrow(typed), "tel:")
	number, err := phonenumbers.Parse(typed, s.region)
	// The library would read letters as keypad digits, and so turn a typo into someone else's number.
	if err != nil || strings.ContainsFunc(typed, unicode.IsLetter) || number.GetExtension() != "" || !phonenumbers.IsValidNumber(number) {
		return "", fault.Invalid("phone", "is not a valid number; one from outside %s needs its country code, such as +44", s.region)
	}
	if kind := phonenumbers.GetNumberType(number); kind != phonenumbers.MOBILE && kind != phonenumbers.FIXED_LINE_OR_MOBILE {
		return "", fault.Invalid("phone", "must be a mobile number")
	}
	return phonenumbers.Format(number, phonenumbers.E164), nil
}
