package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"
)

// Refund is an amount that is owed to the payer of a payment, or has gone back to them. It outlasts
// the tries at sending it. The refunds of a payment never add up to more than was paid.
type Refund struct{ ent.Schema }

// Fields of a refund.
func (Refund) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("payment_id"),
		field.Int64("amount").Comment("In the payment's currency. It shrinks, even to 0, if the money goes back in another way before it is sent."),
		field.Enum("status").NamedValues("Due", "DUE", "Done", "DONE", "Failed", "FAILED"),
		field.Enum("cause").NamedValues("Merchant", "MERCHANT", "Provider", "PROVIDER", "Dispute", "DISPUTE", "Unwanted", "UNWANTED").Immutable().
			Comment("The refund of a lost dispute has that dispute's id, and is the same money."),
		field.Time("created_at").Immutable(),
		field.UUID("actor_id", uuid.UUID{}).Optional().Nillable().Immutable(),
		actingKey(),
		field.Text("reason").Optional().Nillable().Immutable(),
		field.Text("note").Optional().Nillable().Sensitive().Comment("For the shop's staff alone."),
		field.Bytes("input_hash").Optional().Immutable().Comment("Of a call with an idempotency key, from which the id follows."),
		field.String("reference").Optional().Comment("The provider's name for the try that is under way or has gone through."),
		field.String("problem").Optional().Comment("Why the last try failed."),
		field.Int("failures").Default(0).Comment("All its failed tries. It tells each try from the last at the provider."),
		field.Int("tries").Default(0).Comment("The failed tries since someone last asked for it."),
		field.Time("retry_at").Optional().Nillable().Comment("No try starts before this."),
	}
}

// Edges of a refund.
func (Refund) Edges() []ent.Edge {
	return []ent.Edge{edge.From("payment", Payment.Type).Ref("refunds").Field("payment_id").Unique().Required().Immutable()}
}

// Indexes of a refund.
func (Refund) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("payment_id"),
		index.Fields("created_at", "id"),
		index.Fields("status"),
		index.Fields("reference").Annotations(entsql.IndexWhere("reference IS NOT NULL")),
	}
}
