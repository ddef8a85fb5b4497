package check

import (
	"slices"
	"time"
)

// tick is the precision of the API's times, which are rounded down.
const tick = time.Millisecond

// over returns the last moment at which a call can have taken effect.
func (k *checker) over(c Call) Moment {
	if c.Undecided() {
		return c.Answered + k.Afterlife
	}
	return c.Answered
}

// overlaps reports whether a call can have taken effect at some moment from..to.
func (k *checker) overlaps(c Call, from, to Moment) bool {
	return c.Sent-tick <= to && k.over(c) >= from
}

// anyCall reports whether a call of one of the fields matches.
func (k *checker) anyCall(matches func(Call) bool, fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return slices.ContainsFunc(k.byField[field], matches) })
}

// write is a call that may have set some value.
type write[T any] struct {
	Call
	value T
}

// writes collects the calls of some fields that may have acted, and for which valueOf has a value.
func writes[T any](k *checker, valueOf func(Call) (T, bool), fields ...string) (found []write[T]) {
	for _, field := range fields {
		for _, c := range k.byField[field] {
			if value, sets := valueOf(c); sets && c.mayHaveActed() {
				found = append(found, write[T]{c, value})
			}
		}
	}
	return found
}

// possible returns every value that the writes can have left at some moment from..to. It is never empty.
func possible[T any](k *checker, first T, all []write[T], from, to Moment) (values []T) {
	// Whatever was over before this moment has been overwritten.
	replaced := -Never
	for _, w := range all {
		if w.Succeeded() && w.Answered < from {
			replaced = max(replaced, w.Sent)
		}
	}
	if replaced == -Never {
		values = append(values, first)
	}
	for _, w := range all {
		if k.overlaps(w.Call, replaced, to) {
			values = append(values, w.value)
		}
	}
	return values
}

// switched returns the positions that a pair of mutations, such as pauseSale and resumeSale, can have left.
func (k *checker) switched(on, off string, applies func(Call) bool, from, to Moment) (mayBeOn, mayBeOff bool) {
	values := possible(k, false, writes(k, func(c Call) (bool, bool) { return c.Field == on, applies(c) }, on, off), from, to)
	return slices.Contains(values, true), slices.Contains(values, false)
}

// troubled reports whether one of parts was away, for the instance or for anyone, at some moment from..to.
func (k *checker) troubled(instance int, from, to Moment, parts ...Part) bool {
	return slices.ContainsFunc(k.Outages, func(o Outage) bool {
		felt := instance == Everyone || o.Instance == Everyone || o.Instance == instance
		return felt && slices.Contains(parts, o.Part) && o.From <= to && o.To >= from
	})
}

// inTheDark reports whether the instance may not have heard from the database of late,
// in which case the time bounds do not apply to its answer.
func (k *checker) inTheDark(c Call) bool {
	return k.troubled(c.Instance, c.Sent-k.Lag, c.Answered, Database, Instance)
}
