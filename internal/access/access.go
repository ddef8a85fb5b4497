// Package access says who is calling, and what each role may do.
package access

import (
	"github.com/google/uuid"

	"seckill/ent/user"
	"seckill/internal/fault"
)

// Caller is a signed-in user. The zero Caller is the public, and owns nothing.
type Caller struct {
	User    uuid.UUID
	Session uuid.UUID
	Role    user.Role
}

// Manages reports whether the caller may see and change what merchant owns.
func (c Caller) Manages(merchant uuid.UUID) bool {
	return c.Role == user.RoleOperator || (c.Role == user.RoleMerchant && c.User == merchant)
}

// RequireMerchant admits merchants and operators.
func (c Caller) RequireMerchant() error {
	if c.Role != user.RoleMerchant && c.Role != user.RoleOperator {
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
