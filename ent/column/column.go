// Package column has the lists that are stored in one column of a row, as JSON text.
// They are read with their row, and change under its lock.
package column

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"seckill/internal/platform/fault"
)

// Variant is one size or colour of some goods.
type Variant struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
	SKU  *string   `json:"sku,omitempty"`
	// Price is its regular price in the goods' currency, and nil if it has the goods' own.
	Price *int64 `json:"price,omitempty"`
	// Stock is the units outside every sale, and nil for unlimited.
	Stock *int `json:"stock,omitempty"`
}

// Variants are those of some goods, in the merchant's order.
type Variants []Variant

// Find returns nil for an id that is not in the list.
func (v Variants) Find(id uuid.UUID) *Variant {
	if i := slices.IndexFunc(v, func(one Variant) bool { return one.ID == id }); i >= 0 {
		return &v[i]
	}
	return nil
}

// Units are counted as on a sale's row.
type Units struct {
	Stock     int `json:"stock"`
	Remaining int `json:"remaining"`
	Unpaid    int `json:"unpaid,omitempty"`
	Returned  int `json:"returned,omitempty"`
}

// Plus adds each count to its like.
func (u Units) Plus(more Units) Units {
	return Units{u.Stock + more.Stock, u.Remaining + more.Remaining, u.Unpaid + more.Unpaid, u.Returned + more.Returned}
}

// SaleVariant is a variant's share of a sale.
type SaleVariant struct {
	ID uuid.UUID `json:"id"`
	// Price is nil if the variant has the sale's own.
	Price *int64 `json:"price,omitempty"`
	Units
}

// SaleVariants are fixed at approval, but for their units. Those add up to the sale's own.
type SaleVariants []SaleVariant

// Index returns -1 for an id that is not in the list.
func (v SaleVariants) Index(id uuid.UUID) int {
	return slices.IndexFunc(v, func(one SaleVariant) bool { return one.ID == id })
}

// Sum adds up the units of all variants.
func (v SaleVariants) Sum() (sum Units) {
	for _, one := range v {
		sum = sum.Plus(one.Units)
	}
	return sum
}

// IDs are the choices of a place, the most wanted first.
type IDs []uuid.UUID

// Texts are the provider's names for the refunds of a payment that have failed.
type Texts []string

// Scan implements sql.Scanner.
func (v *Texts) Scan(stored any) error { return scan(stored, v) }

// Value implements driver.Valuer.
func (v Texts) Value() (driver.Value, error) { return value(v) }

// NoteValues are the facts in the note of an event, in the order in which it has them.
type NoteValues []fault.Value

// Scan implements sql.Scanner.
func (v *NoteValues) Scan(stored any) error { return scan(stored, v) }

// Value implements driver.Valuer.
func (v NoteValues) Value() (driver.Value, error) { return value(v) }

// Scan implements sql.Scanner.
func (v *Variants) Scan(stored any) error { return scan(stored, v) }

// Scan implements sql.Scanner.
func (v *SaleVariants) Scan(stored any) error { return scan(stored, v) }

// Scan implements sql.Scanner.
func (v *IDs) Scan(stored any) error { return scan(stored, v) }

// Value implements driver.Valuer.
func (v Variants) Value() (driver.Value, error) { return value(v) }

// Value implements driver.Valuer.
func (v SaleVariants) Value() (driver.Value, error) { return value(v) }

// Value implements driver.Valuer.
func (v IDs) Value() (driver.Value, error) { return value(v) }

func scan(stored, into any) error {
	var text sql.NullString
	if err := text.Scan(stored); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), into)
}

// value stores an empty list as NULL.
func value[Item any](list []Item) (driver.Value, error) {
	if len(list) == 0 {
		return nil, nil
	}
	text, err := json.Marshal(list)
	return string(text), err
}
