package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"

	"seckill/ent/column"
)

// Place is a buyer's place in a sale's line. Its id is the buyer's ticket in the draw.
type Place struct{ ent.Schema }

// Fields of a place.
func (Place) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("sale_id"),
		reference("buyer_id"),
		person(),
		field.Int("quantity").Immutable(),
		list("choices", column.IDs{}),
		channel(),
		field.Int64("rank").Immutable().Comment("Orders the places behind the draw. Those in it are ranked by the draw's key, which is not stored."),
		field.Int("round").Immutable().Comment("Always that of its sale now, but release 2 reads and writes it."),
		field.Enum("status").NamedValues("Waiting", "WAITING", "Ordered", "ORDERED", "Left", "LEFT", "Disqualified", "DISQUALIFIED", "Missed", "MISSED").
			Comment("One that is still WAITING when its line ends has missed out too."),
		field.UUID("order_id", uuid.UUID{}).Optional().Comment("An order from release 2 or before has the id of its place instead."),
		field.Bool("drawn").Comment("The ticket is in the draw."),
		field.Int("free").Default(0).Comment("The units of its variant that were free when its turn came, for the audit."),
		field.Int64("ordered_version").Default(0).Comment("The version at which it got its order, for the audit."),
		field.Bool("excluded_at_turn").Default(false).Comment("It was disqualified at its turn, as its buyer was suspended or barred."),
		field.Time("joined_at").Immutable(),
		field.Int64("version").Comment("The sale's version when this row last changed."),
	}
}

// Edges of a place.
func (Place) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("sale", Sale.Type).Field("sale_id").Unique().Required().Immutable(),
		edge.To("buyer", User.Type).Field("buyer_id").Unique().Required().Immutable(),
	}
}

// Indexes of a place.
func (Place) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("buyer_id"),
		index.Fields("sale_id", "version"),
		personIndex(),
		index.Fields("sale_id", "joined_at", "id"),
		index.Fields("sale_id", "round", "status", "rank", "id"),
	}
}
