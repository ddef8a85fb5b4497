package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"seckill/ent/column"
)

// Payment is one try at paying an order. It is stored before the provider
// hears of it, and has a due time for as long as anything about it is unfinished.
type Payment struct{ ent.Schema }

// Fields of a payment.
func (Payment) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("order_id"),
		field.Int("attempt").Immutable().Comment("Counts an order's tries at a provider; 0 is money taken elsewhere."),
		field.String("provider").Immutable(),
		field.String("reference").Optional().Comment("The provider's or the merchant's name for it."),
		field.String("intent").Optional().Comment("The provider's name for the money that came, which its refunds and disputes give."),
		field.Enum("mode").NamedValues("Live", "LIVE", "Test", "TEST").Optional().
			Comment("That of the provider. TEST is pretend money, and money taken elsewhere has none."),
		field.Text("url").Optional(),
		field.Text("return_url").Optional().Immutable(),
		field.Enum("status").NamedValues("Open", "OPEN", "Paid", "PAID", "Closed", "CLOSED"),
		field.Int64("amount").Comment("Asked for; once paid, received."),
		field.String("currency"),
		field.Bool("accepted").Default(false).Comment("This is the money that paid the order."),
		field.Enum("refund").NamedValues("None", "NONE", "Due", "DUE", "Done", "DONE", "Failed", "FAILED").Default("NONE").
			Comment("Sums up its refunds once they cover all of it."),
		list("failed_references", column.Texts{}),
		field.Time("created_at").Immutable(),
		field.Time("paid_at").Optional().Nillable(),
		field.Time("due_at").Optional().Nillable().Comment("When to ask the provider next."),
		field.Time("waited_until").Optional().Nillable().Comment("The order's deadline has been moved by the buyer's wait up to here."),
		field.String("problem").Optional().Comment("Why the provider would not open it, or why the last try at its refund failed."),
		field.Int("refund_tries").Default(0).Comment("Unused, but release 2 reads and writes it."),
		field.Int("failed_refunds").Default(0).Comment("Unused, but release 2 reads and writes it."),
		field.Int64("unanswered_ms").Default(0).
			Comment("For how long the provider has been asked in vain to close it, since the order's deadline."),
	}
}

// Edges of a payment.
func (Payment) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("order", Order.Type).Field("order_id").Unique().Required().Immutable(),
		edge.To("refunds", Refund.Type),
		edge.To("disputes", Dispute.Type),
	}
}

// Indexes of a payment.
func (Payment) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("order_id", "attempt").Unique(),
		index.Fields("due_at").Annotations(entsql.IndexWhere("due_at IS NOT NULL")),
		index.Fields("paid_at", "id").Annotations(entsql.IndexWhere("paid_at IS NOT NULL")),
		index.Fields("intent").Annotations(entsql.IndexWhere("intent IS NOT NULL")),
		index.Fields("mode", "provider", "paid_at").Annotations(entsql.IndexWhere("mode IS NOT NULL")),
		index.Fields("reference"),
		index.Fields("refund").Annotations(entsql.IndexWhere("refund <> 'NONE'")),
	}
}
