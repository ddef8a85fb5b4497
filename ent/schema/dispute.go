package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Dispute is a payer's complaint to their bank about a payment. The provider has
// taken its amount from the shop if it is OPEN or LOST, and has given that back if it is WON.
type Dispute struct{ ent.Schema }

// Fields of a dispute.
func (Dispute) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("payment_id"),
		field.String("reference").Immutable().Comment("The provider's name for it."),
		field.Int64("amount").Comment("In the payment's currency."),
		field.Enum("status").NamedValues("Inquiry", "INQUIRY", "Dropped", "DROPPED", "Open", "OPEN", "Lost", "LOST", "Won", "WON"),
		field.Time("opened_at").Comment("When it was first heard of or, if it began as an inquiry, when the money was taken."),
		field.Time("closed_at").Optional().Nillable().Comment("Always later than opened_at."),
	}
}

// Edges of a dispute.
func (Dispute) Edges() []ent.Edge {
	return []ent.Edge{edge.From("payment", Payment.Type).Ref("disputes").Field("payment_id").Unique().Required().Immutable()}
}

// Indexes of a dispute.
func (Dispute) Indexes() []ent.Index {
	return []ent.Index{index.Fields("payment_id"), index.Fields("opened_at", "id"), index.Fields("closed_at", "id")}
}
