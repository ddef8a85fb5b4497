package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// KeyedCall is a call that came with an idempotency key and was carried out. A call that makes a row keeps its key on that row instead.
type KeyedCall struct{ ent.Schema }

// Fields of a keyed call.
func (KeyedCall) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("owner_id"),
		field.String("name").Immutable().Comment("The mutation."),
		field.String("idempotency_key").Immutable(),
		field.Bytes("input_hash").Immutable(),
		field.Bytes("result").Optional().Immutable().Comment("What a repeat needs in order to give the same answer."),
	}
}

// Indexes of a keyed call.
func (KeyedCall) Indexes() []ent.Index {
	return []ent.Index{index.Fields("owner_id", "name", "idempotency_key").Unique()}
}
