package column

import (
	"database/sql/driver"
	"encoding/json"
	"time"
)

// Chain is a drand chain. Its hash follows from the rest, and all bytes are in hex.
type Chain struct {
	Hash      string `json:"hash"`
	PublicKey string `json:"publicKey"`
	GroupHash string `json:"groupHash"`
	BeaconID  string `json:"beaconId"`
	// Period and Genesis are in seconds.
	Period  int64 `json:"period"`
	Genesis int64 `json:"genesis"`
}

// Due returns when a round is published.
func (c Chain) Due(round int64) time.Time { return time.Unix(c.Genesis+(round-1)*c.Period, 0).UTC() }

// FirstRoundFrom returns the first round that is due at a time or later.
func (c Chain) FirstRoundFrom(t time.Time) int64 {
	period := c.Period * 1000
	return 1 + (max(t.UnixMilli()-c.Genesis*1000, 0)+period-1)/period
}

// Beacon is the round of a chain that decides a draw. It is zero for a draw that has none.
type Beacon struct {
	Chain Chain `json:"chain"`
	Round int64 `json:"round"`
	// Late says that the list was not closed in time for the round that was announced.
	Late bool `json:"late,omitempty"`
	// Overdue says that no relay has given the round, although it is well past due.
	Overdue   bool   `json:"overdue,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// Exists reports whether the draw has a beacon.
func (b Beacon) Exists() bool { return b.Round != 0 }

// Due returns when the round is published.
func (b Beacon) Due() time.Time { return b.Chain.Due(b.Round) }

// Scan implements sql.Scanner.
func (b *Beacon) Scan(stored any) error { return scan(stored, b) }

// Value implements driver.Valuer.
func (b Beacon) Value() (driver.Value, error) {
	if !b.Exists() {
		return nil, nil
	}
	text, err := json.Marshal(b)
	return string(text), err
}
