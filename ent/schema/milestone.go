package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Milestone is a sale's own event in its merchant's feed. Milestones are counted
// apart from order events, so the positions of those have no gaps.
type Milestone struct{ ent.Schema }

// Fields of a milestone.
func (Milestone) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("sale_id"),
		reference("merchant_id"),
		field.Int64("number").Immutable().Comment("Counts a merchant's milestones in the order of their commits, without gaps."),
		field.Int64("position").Immutable().Comment("That of the last order event before it."),
		field.Enum("kind").NamedValues("Approved", "APPROVED", "Moved", "MOVED", "Drawn", "DRAWN", "SoldOut", "SOLD_OUT", "Ended", "ENDED").Immutable(),
		field.Time("at").Immutable(),
	}
}

// Indexes of a milestone.
func (Milestone) Indexes() []ent.Index {
	return []ent.Index{index.Fields("merchant_id", "number").Unique()}
}
