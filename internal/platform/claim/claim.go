// Package claim reads the claims of a JWT as the usual libraries write them.
package claim

import (
	"encoding/json"
	"math"
	"math/big"
	"time"
)

const (
	// maxNumber is above any 128-bit id, and keeps a large exponent from costing time.
	maxNumber = 1e39
	// maxSeconds is far beyond a time in milliseconds, and within what time.Time can hold.
	maxSeconds = 1e15
)

func isAbsent(raw json.RawMessage) bool { return raw == nil || string(raw) == "null" }

// ID reads a string, or a whole number in any spelling as its decimal digits. An absent claim is empty.
func ID(raw json.RawMessage) (id string, ok bool) {
	if isAbsent(raw) || json.Unmarshal(raw, &id) == nil {
		return id, true
	}
	var rough float64
	if json.Unmarshal(raw, &rough) != nil || math.Abs(rough) > maxNumber {
		return "", false
	}
	if rough == 0 {
		return "0", true
	}
	exact, ok := new(big.Rat).SetString(string(raw))
	if !ok || !exact.IsInt() {
		return "", false
	}
	return exact.Num().String(), true
}

// Time reads seconds since 1970, which may be quoted, and drops their fraction. An absent claim is the zero time.
func Time(raw json.RawMessage) (at time.Time, ok bool) {
	if isAbsent(raw) {
		return time.Time{}, true
	}
	var number json.Number
	if json.Unmarshal(raw, &number) != nil {
		return time.Time{}, false
	}
	seconds, err := number.Float64()
	return time.Unix(int64(min(max(seconds, 0), maxSeconds)), 0), err == nil
}
