package access

import (
	"slices"
	"strings"

	"seckill/internal/platform/fault"
)

// Scopes is a set of the kinds of things that an API key, or one of a shop's staff, may do. They are stored by name.
type Scopes uint8

// The scopes.
const (
	Catalog Scopes = 1 << iota
	Orders
	Payments
	Entrants
	AllScopes = Catalog | Orders | Payments | Entrants
)

var scopeNames = []string{"CATALOG", "ORDERS", "PAYMENTS", "ENTRANTS"}

// ScopesNamed returns the set of some names.
func ScopesNamed(names []string) (scopes Scopes) {
	for i, name := range scopeNames {
		if slices.Contains(names, name) {
			scopes |= 1 << i
		}
	}
	return scopes
}

// Names returns the names in a fixed order.
func (s Scopes) Names() (names []string) {
	for i, name := range scopeNames {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Scopes returns those that the caller has. A key has none that its owner lacks.
func (c Caller) Scopes() Scopes { return AllScopes &^ (c.Lacks | c.Staff.Lacks) }

// Has reports whether the caller has one of some scopes, or none is asked for.
func (c Caller) Has(oneOf Scopes) bool { return oneOf == 0 || oneOf&c.Scopes() != 0 }

// RequireScope refuses a caller who has none of the scopes which something needs.
func (c Caller) RequireScope(oneOf Scopes, what string) error {
	if c.Has(oneOf) {
		return nil
	}
	if !c.Key {
		return fault.New(fault.Forbidden, "%s needs the scope %s, which your merchant has not given you.", what, strings.Join(oneOf.Names(), " or "))
	}
	return fault.New(fault.Forbidden, "%s needs an API key with the scope %s.", what, strings.Join(oneOf.Names(), " or "))
}
