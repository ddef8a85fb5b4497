package export

import (
	"net/url"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	_ "time/tzdata" // A host need not have the zones.

	"github.com/google/uuid"

	entorder "seckill/ent/order"
	"seckill/ent/payment"
	"seckill/internal/order"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

// The years that both databases store and sort, in any zone.
const firstYear, lastYear = 1970, 9998

// parse reads the query of a URL, which may have only the named parameters. It refuses
// whatever it cannot read, as an export that dropped a filter would hold too much.
func parse(rawQuery string, names ...string) (r request, err error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return r, fault.Invalid("query", "UNKNOWN_PARAMETER", "cannot be read; write it like ?timeZone=Asia/Shanghai&from=2030-01-31")
	}
	for name, values := range query {
		if !slices.Contains(names, name) {
			return r, fault.Invalid("query", "UNKNOWN_PARAMETER", "may have only these parameters: {names}", strings.Join(names, ", "))
		}
		if len(values) > 1 && name != "status" {
			return r, fault.Invalid(name, "REPEATED", "may be given only once")
		}
	}
	if r.zone, err = time.LoadLocation(query.Get("timeZone")); err != nil || r.zone == time.Local {
		return r, fault.Invalid("timeZone", "UNKNOWN_ZONE", "must be a name from the IANA database, such as Asia/Shanghai")
	}
	r.saleField = "saleId"
	r.filter, err = parseFilter(query, r.zone)
	return r, err
}

func parseFilter(query url.Values, zone *time.Location) (f order.Filter, err error) {
	err = fault.All(
		read(query, "saleId", &f.Sale, parseID), read(query, "merchantId", &f.Merchant, parseID), read(query, "buyerId", &f.Buyer, parseID),
		read(query, "hasAddress", &f.HasAddress, parseBool), read(query, "refund", &f.Refund, parseRefund),
		read(query, "reference", &f.Reference, asTyped), read(query, "number", &f.Number, asTyped), read(query, "search", &f.Search, asTyped),
		read(query, "from", &f.CreatedFrom, timeParser(zone, 0)), read(query, "to", &f.CreatedBefore, timeParser(zone, 1)))
	if err != nil {
		return f, err
	}
	if f.CreatedFrom != nil && f.CreatedBefore != nil && !f.CreatedBefore.After(*f.CreatedFrom) {
		return f, fault.Invalid("to", "BEFORE_START", "must come after from, or be the same date")
	}
	f.Statuses, err = parseStatuses(strings.Join(query["status"], ","))
	return f, err
}

// read sets a filter's field if the query has its parameter.
func read[Value any](query url.Values, name string, field **Value, parse func(name, typed string) (Value, error)) error {
	if !query.Has(name) {
		return nil
	}
	value, err := parse(name, query.Get(name))
	*field = &value
	return err
}

func asTyped(_, typed string) (string, error) { return typed, nil }

func parseID(name, typed string) (uuid.UUID, error) {
	id, err := uuid.Parse(text.Narrow(typed))
	if err != nil {
		return id, fault.Invalid(name, "BAD_ID", "must be an id as the API gives it")
	}
	return id, nil
}

func parseBool(name, typed string) (bool, error) {
	if typed = strings.ToLower(text.Narrow(typed)); typed != "true" && typed != "false" {
		return false, fault.Invalid(name, "NOT_A_BOOLEAN", "takes true or false")
	}
	return typed == "true", nil
}

func parseRefund(name, typed string) (payment.Refund, error) {
	refund := payment.Refund(strings.ToUpper(text.Narrow(typed)))
	if payment.RefundValidator(refund) != nil {
		return refund, fault.Invalid(name, "UNKNOWN_STATUS", "takes NONE, DUE, DONE or FAILED")
	}
	return refund, nil
}

// parseStatuses reads names of statuses that commas separate.
func parseStatuses(typed string) ([]entorder.Status, error) {
	var statuses []entorder.Status
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToUpper(text.Narrow(typed)), ",", " ")) {
		if entorder.StatusValidator(entorder.Status(name)) != nil {
			return nil, fault.Invalid("status", "UNKNOWN_STATUS", "takes UNPAID, PAID, HELD, SHIPPED, COMPLETED, CANCELLED, EXPIRED and REFUNDED")
		}
		statuses = append(statuses, entorder.Status(name))
	}
	return statuses, nil
}

// timeParser reads an RFC 3339 time, or a date, for which it gives the start of the day that is so many days later.
func timeParser(zone *time.Location, daysLater int) func(name, typed string) (time.Time, error) {
	return func(name, typed string) (time.Time, error) {
		typed = strings.ToUpper(text.Narrow(typed))
		at, err := time.Parse(time.DateOnly, typed)
		isDate := err == nil
		if !isDate {
			// A plus that was not escaped arrives as a space.
			at, err = time.Parse(time.RFC3339, strings.ReplaceAll(typed, " ", "+"))
		}
		switch {
		case err != nil:
			return at, whyNoTime(name, typed)
		case at.Year() < firstYear || at.Year() > lastYear:
			return at, fault.Invalid(name, "OUT_OF_RANGE", "must be in the years {min} to {max}", firstYear, lastYear)
		case isDate:
			return startOfDay(at.AddDate(0, 0, daysLater), zone), nil
		default:
			return at, nil
		}
	}
}

func whyNoTime(name, typed string) error {
	const advice = "write a date like 2030-01-31, or a time like 2030-01-31T09:00:00+08:00"
	if _, err := time.Parse("2006-01-02T15:04:05", strings.Replace(typed, " ", "T", 1)); err == nil {
		return fault.Invalid(name, "NO_OFFSET", "has no offset, so it could mean several instants; "+advice)
	}
	if yearLast.MatchString(typed) {
		return fault.Invalid(name, "AMBIGUOUS_DATE", "could have the day or the month first; "+advice)
	}
	return fault.Invalid(name, "NOT_A_TIME", "is not a date or a time; "+advice)
}

var yearLast = regexp.MustCompile(`^\d\d?[./-]\d\d?[./-]\d{2,4}\b`)

// startOfDay returns the first instant in a zone whose date is not before that of a midnight in UTC.
// time.Date will not do, as some zones skip midnight or have it twice.
func startOfDay(date time.Time, zone *time.Location) time.Time {
	earliest := date.Add(-24 * time.Hour)
	minutes := sort.Search(48*60, func(minutes int) bool {
		year, month, day := earliest.Add(time.Duration(minutes) * time.Minute).In(zone).Date()
		return !time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Before(date)
	})
	return earliest.Add(time.Duration(minutes) * time.Minute)
}
