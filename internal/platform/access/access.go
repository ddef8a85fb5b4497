// Package access says who is calling, and what each role may do.
package access

import (
	"cmp"
	"crypto/sha256"

	"github.com/google/uuid"

	"seckill/ent/user"
	"seckill/internal/platform/fault"
)

// Caller is a signed-in user. The zero Caller is the public, and owns nothing.
type Caller struct {
	User    uuid.UUID
	Session uuid.UUID
	Role    user.Role
	// External is the ExternalHash of the user's id at the identity provider, if they have one.
	External uuid.UUID
	// Key is true if Session is an API key of the user's.
	Key bool
	// Lacks are the scopes that a key does not have.
	Lacks Scopes
	// Staff is zero unless the user works for a shop that is open.
	Staff Staff
}

// Staff is what a person may do for a shop that is not their own.
type Staff struct {
	Shop     uuid.UUID
	Lacks    Scopes
	ReadOnly bool
}

// IsStaff reports whether the caller acts for another's shop.
func (c Caller) IsStaff() bool { return c.Staff.Shop != uuid.Nil }

// Shop returns the merchant whose goods, sales and feed are the caller's own.
func (c Caller) Shop() uuid.UUID { return cmp.Or(c.Staff.Shop, c.User) }

// Manages reports whether the caller may see and change what merchant owns.
func (c Caller) Manages(merchant uuid.UUID) bool {
	return c.Role == user.RoleOperator || ((c.Role == user.RoleMerchant || c.IsStaff()) && c.Shop() == merchant)
}

// RequireMerchant admits merchants, their staff and operators.
func (c Caller) RequireMerchant() error {
	if c.Role != user.RoleMerchant && c.Role != user.RoleOperator && !c.IsStaff() {
		return fault.New(fault.Forbidden, "Only merchants and operators may do this.")
	}
	return nil
}

// RequireOperator admits operators.
func (c Caller) RequireOperator() error {
	if c.Role != user.RoleOperator {
		return fault.New(fault.Forbidden, "Only operators may do this.")
	}
	return nil
}

// Merchant returns whose rows a list shows to a caller who asked for those of
// merchant, or of nobody in particular. Nil, which only operators get, is every merchant's.
func (c Caller) Merchant(merchant *uuid.UUID) (*uuid.UUID, error) {
	switch err := c.RequireMerchant(); {
	case err != nil:
		return nil, err
	case c.Role == user.RoleOperator:
		return merchant, nil
	case merchant != nil && *merchant != c.Shop():
		return nil, fault.New(fault.Forbidden, "Only operators may name another merchant.")
	default:
		return new(c.Shop()), nil
	}
}

// ExternalHash stands for an id at the identity provider where only a comparison is needed.
func ExternalHash(subject string) uuid.UUID {
	sum := sha256.Sum256([]byte(subject))
	return uuid.UUID(sum[:16])
}

// Actor is who made a change, for its history. The zero Actor is the server.
type Actor struct{ User, Key uuid.UUID }

// Actor returns the caller as history notes them.
func (c Caller) Actor() Actor {
	if c.Key {
		return Actor{c.User, c.Session}
	}
	return Actor{User: c.User}
}
