package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"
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
		field.Bool("vouched").Default(false).
			Comment("An operator gave the account its password, and so knows that the number is its holder's."),
		field.Bool("suspended").Default(false),
		field.String("issuer").Optional().Nillable().Comment("The identity provider that vouches for the user."),
		field.String("external_id").Optional().Nillable().Sensitive().Comment("The user's subject at that provider."),
		field.Bool("erased").Default(false).Comment("The row stays only for orders and histories to point at."),
		field.String("pass_secret").Optional().Sensitive().Comment("Signs a merchant's passes, as does the one before it."),
		field.String("previous_pass_secret").Optional().Sensitive(),
		field.UUID("employer_id", uuid.UUID{}).Optional().Nillable().Comment("The merchant for whom a buyer works."),
		field.String("staff_scopes").Optional().Comment("Separated by spaces."),
		field.Bool("staff_read_only").Default(false),
		rehearsal(),
	}
}

// Indexes of a user.
func (User) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("role"),
		index.Fields("issuer", "external_id").Unique(),
		index.Fields("employer_id").Annotations(entsql.IndexWhere("employer_id IS NOT NULL")),
	}
}
