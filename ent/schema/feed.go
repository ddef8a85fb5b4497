package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// Feed counts the order events and the milestones of the merchant whose id it has. A transaction
// holds this row from taking its positions until it commits.
type Feed struct{ ent.Schema }

// Fields of a feed.
func (Feed) Fields() []ent.Field {
	return []ent.Field{
		id(),
		field.Int64("position").Comment("That of the last order event."),
		field.Int64("milestone").Default(0).Comment("The number of the last milestone."),
	}
}
