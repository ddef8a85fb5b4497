package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Refusal is a purchase that may have been queued and will never be an order.
// Its id is the purchase's nonce. It holds nothing that a buyer supplied, so
// it can be stored even when the order cannot.
type Refusal struct{ ent.Schema }

// Fields of a refusal.
func (Refusal) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("sale_id"),
		field.String("code").Immutable(),
		field.Int64("version").Immutable(),
	}
}

// Edges of a refusal.
func (Refusal) Edges() []ent.Edge {
	return []ent.Edge{edge.To("sale", Sale.Type).Field("sale_id").Unique().Required().Immutable()}
}

// Indexes of a refusal.
func (Refusal) Indexes() []ent.Index {
	return []ent.Index{index.Fields("sale_id", "version")}
}
