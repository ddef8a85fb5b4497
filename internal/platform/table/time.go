package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

const day = 24 * time.Hour

var (
	offset = regexp.MustCompile(`^(?:utc|gmt)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?$`)
	// timeOfDay has the date, the half of the day in Chinese, the hour, minute, second and its fraction, am or pm, and the offset.
	timeOfDay = regexp.MustCompile(`^(.*?[\d日号.])(?:,? |t|([日号]) ?)(上午|下午)? ?(\d{1,2})(?:[:时点](?:(\d\d)(?:[:分](?:(\d\d)(\.\d{1,9})?秒?)?)?)?)` +
		` ?(?:([ap])\.?m\.?)? ?(z|utc|gmt|(?:utc|gmt)?[+-][\d:]+)?$`)
	dateParts = regexp.MustCompile(`\d+|[a-z]+`)
	dateShape = regexp.MustCompile(`^[\da-z]+(?:[-/.,年月 ]+[\da-z]+){1,2}[日号.]?$`)
)

// Zone reads a name from the IANA database, or an offset.
func Zone(name string) (*time.Location, error) {
	if zone := fixedZone(text.Fold(name)); zone != nil {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || zone == time.Local {
		return nil, fault.Invalid("timeZone", "UNKNOWN_ZONE", "must be a name from the IANA database, such as Asia/Shanghai, or an offset such as +08:00")
	}
	return zone, nil
}

func fixedZone(name string) *time.Location {
	if name == "z" || name == "utc" || name == "gmt" {
		return time.UTC
	}
	parts := offset.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	return time.FixedZone(name, atoi(parts[1]+"60")*(atoi(parts[2])*60+atoi(parts[3])))
}

// atoi is for figures that a pattern has matched. None are 0.
func atoi(figures string) int {
	value, _ := strconv.Atoi(figures)
	return value
}

// Time reads a date with a time of day, which is in zone unless it has an offset.
func (r *Row) Time(column string, zone *time.Location) *time.Time {
	cell := text.Fold(r.Code(column))
	if cell == "" {
		return nil
	}
	date, clock, ok := cell, time.Duration(0), true
	parts := timeOfDay.FindStringSubmatch(cell)
	if parts != nil {
		date = parts[1]
		if clock, ok = sinceMidnight(parts[4:8], parts[3]+parts[8]); parts[9] != "" {
			zone = fixedZone(parts[9])
		}
	}
	switch days, hasYear := readDate(date); {
	case !hasYear, len(days) > 1:
		r.refuseCell(column, "AMBIGUOUS_DATE", "which could be more than one day; write it like 2030-03-04 10:00")
	case len(days) == 0, !ok, zone == nil:
		r.refuseCell(column, "BAD_DATE", "but must be a date and a time like 2030-03-04 10:00")
	case parts == nil:
		r.refuseCell(column, "NO_TIME_OF_DAY", "which has no time of day")
	default:
		return r.instant(column, days[0].Add(clock), zone)
	}
	return nil
}

// instant finds when the clocks of a zone show what those of UTC show at wall.
func (r *Row) instant(column string, wall time.Time, zone *time.Location) *time.Time {
	var found []time.Time
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		_, seconds := near.In(zone).Zone()
		at := wall.Add(-time.Duration(seconds) * time.Second)
		if _, actual := at.In(zone).Zone(); actual == seconds && !slices.ContainsFunc(found, at.Equal) {
			found = append(found, at)
		}
	}
	switch {
	case len(found) == 0:
		r.refuseCell(column, "SKIPPED_TIME", "which the clocks of {zone} skip", zone)
	case len(found) > 1:
		r.refuseCell(column, "REPEATED_TIME", "which the clocks of {zone} show twice; add its offset, such as +01:00", zone)
	case found[0].Year() < 1970 || found[0].Year() > 9999:
		r.refuseCell(column, "BAD_DATE", "but must be in the years 1970 to 9999")
	default:
		return &found[0]
	}
	return nil
}

// sinceMidnight takes the hour, minute, second and fraction. 24:00 is the end of the day.
func sinceMidnight(parts []string, half string) (_ time.Duration, ok bool) {
	hour, minute, second := atoi(parts[0]), atoi(parts[1]), atoi(parts[2])
	milli := atoi((strings.TrimPrefix(parts[3], ".") + "000")[:3])
	if half != "" {
		if hour > 12 {
			return 0, false
		}
		if hour %= 12; half == "p" || half == "下午" {
			hour += 12
		}
	}
	clock := time.Duration(((hour*60+minute)*60+second)*1000+milli) * time.Millisecond
	return clock, minute < 60 && second < 60 && clock <= day
}

// readDate returns every day that a date can mean, in any order that some region writes.
func readDate(date string) (days []time.Time, hasYear bool) {
	if !dateShape.MatchString(date) {
		return nil, true
	}
	parts := dateParts.FindAllString(date, -1)
	if len(parts) == 2 {
		return nil, len(parts[0]) > 4
	}
	if len(parts) != 3 {
		return nil, true
	}
	// Each order has the places of the year, the month and the day. Nobody writes the month first with points.
	orders := [][3]int{{0, 1, 2}, {2, 1, 0}, {2, 0, 1}}
	if strings.Contains(date, "年") {
		orders = orders[:1]
	} else if strings.Contains(date, ".") && atoi(parts[0]) > 0 {
		orders = orders[:2]
	}
	for _, order := range orders {
		y, m, d := parts[order[0]], monthOf(parts[order[1]]), parts[order[2]]
		if len(y) == 2 {
			y = "20" + y
		}
		found := time.Date(atoi(y), m, atoi(d), 0, 0, 0, 0, time.UTC)
		if len(y) == 4 && atoi(y) > 0 && len(d) <= 2 && found.Month() == m && found.Day() == atoi(d) && !slices.ContainsFunc(days, found.Equal) {
			days = append(days, found)
		}
	}
	return days, true
}

func monthOf(part string) time.Month {
	for month := time.January; month <= time.December && len(part) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), part) {
			return month
		}
	}
	return time.Month(atoi(part))
}
