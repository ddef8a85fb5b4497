package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"
)

// Invitation lets one signed-in user join a merchant's staff.
type Invitation struct{ ent.Schema }

// Fields of an invitation.
func (Invitation) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("merchant_id"),
		field.Bytes("secret_hash").Immutable().Sensitive(),
		field.String("scopes").Immutable().Comment("Separated by spaces."),
		field.Bool("read_only").Immutable(),
		field.Time("expires_at").Immutable(),
		field.UUID("accepted_by", uuid.UUID{}).Optional().Nillable(),
	}
}

// Indexes of an invitation.
func (Invitation) Indexes() []ent.Index {
	return []ent.Index{index.Fields("secret_hash").Unique(), index.Fields("merchant_id")}
}
