package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// User is a buyer, a merchant or an operator.
type User struct{ ent.Schema }

// Fields of a user.
func (User) Fields() []ent.Field {
	return []ent.Field{
		id(),
		field.String("phone").Optional().Nillable().Unique().Comment("E.164."),
		field.String("password_hash").Optional().Sensitive(),
		field.String("nickname"),
		field.String("avatar_url").Optional().Nillable(),
		field.Enum("role").NamedValues("Buyer", "BUYER", "Merchant", "MERCHANT", "Operator", "OPERATOR"),
		field.Time("registered_at").Immutable(),
		field.Time("last_login_at").Optional().Nillable(),
		field.Int("login_count").Default(0),
		rehearsal(),
	}
}
