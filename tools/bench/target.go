package main

import "slices"

// target is a bound on a figure that is worked out from a scenario's result.
type target struct {
	what   string
	limit  float64
	atMost bool
	// value reports false if it needs a scenario that did not run, or a figure that this system does not tell.
	value func(own result, all map[string]result) (float64, bool)
}

func rateAtLeast(ratio float64, yardstick string) target {
	return target{
		what: "rate over " + yardstick, limit: ratio,
		value: func(own result, all map[string]result) (float64, bool) {
			other, ran := all[yardstick]
			return own.PerSecond / other.PerSecond, ran
		},
	}
}

// figureAtMost bounds one of a scenario's figures in its worst round.
func figureAtMost(limit float64, figure string) target {
	return target{
		what: figure, limit: limit, atMost: true,
		value: func(own result, _ map[string]result) (float64, bool) {
			return slices.Max(own.each(func(s sample) float64 { return s.Figures[figure] })), true
		},
	}
}

// postgresAtMost bounds Postgres's processor time for each call in the median round.
func postgresAtMost(micros float64) target {
	return target{
		what: "µs of Postgres for each", limit: micros, atMost: true,
		value: func(own result, _ map[string]result) (float64, bool) {
			if own.CPU == nil {
				return 0, false
			}
			return own.CPU.Postgres, true
		},
	}
}

// never holds one of a scenario's counts to 0 in every round.
func never(count string) target {
	return target{
		what: count, atMost: true,
		value: func(own result, _ map[string]result) (float64, bool) {
			return slices.Max(own.each(func(s sample) float64 { return float64(s.Counts[count]) })), true
		},
	}
}

// memoryTarget takes the worst round, since a median would hide a spike.
var memoryTarget = memoryAtMost(250)

func memoryAtMost(megabytes float64) target {
	return target{
		what: "peak memory, MB", limit: megabytes, atMost: true,
		value: func(own result, _ map[string]result) (float64, bool) {
			return slices.Max(own.each(func(s sample) float64 { return s.PeakMB })), true
		},
	}
}

// verdict is a target held against a result.
type verdict struct {
	Scenario string  `json:"scenario"`
	What     string  `json:"what"`
	Value    float64 `json:"value"`
	Limit    float64 `json:"limit"`
	AtMost   bool    `json:"atMost"`
	Met      bool    `json:"met"`
}

func (t target) judge(own result, all map[string]result) (verdict, bool) {
	value, known := t.value(own, all)
	met := value >= t.limit
	if t.atMost {
		met = value <= t.limit
	}
	return verdict{Scenario: own.Name, What: t.what, Value: value, Limit: t.limit, AtMost: t.atMost, Met: met}, known
}
