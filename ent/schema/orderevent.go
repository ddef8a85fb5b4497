package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"

	"seckill/ent/column"
)

// OrderEvent is one change to an order. It has no foreign keys: one is written
// for every purchase, and only the ledger writes them.
type OrderEvent struct{ ent.Schema }

// Fields of an order's event.
func (OrderEvent) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("order_id"),
		reference("merchant_id"),
		field.Int64("position").Immutable().Comment("Counts a merchant's events in the order of their commits, without gaps."),
		field.Enum("kind").NamedValues(
			"Created", "CREATED", "Paid", "PAID", "Cancelled", "CANCELLED", "Expired", "EXPIRED",
			"Shipped", "SHIPPED", "Completed", "COMPLETED", "Refunded", "REFUNDED",
			"AddressChanged", "ADDRESS_CHANGED", "DeadlineExtended", "DEADLINE_EXTENDED",
			"TrackingChanged", "TRACKING_CHANGED", "PaymentReturned", "PAYMENT_RETURNED",
			"PaymentRefused", "PAYMENT_REFUSED", "RefundFailed", "REFUND_FAILED", "PaymentNotTaken", "PAYMENT_NOT_TAKEN",
			"Held", "HELD", "Freed", "FREED", "PartlyRefunded", "PARTLY_REFUNDED", "RefundChanged", "REFUND_CHANGED",
			"Disputed", "DISPUTED", "DisputeClosed", "DISPUTE_CLOSED").Immutable(),
		orderStatus(),
		field.Time("at").Immutable(),
		field.UUID("actor_id", uuid.UUID{}).Optional().Nillable().Immutable().Comment("Null is the server."),
		actingKey(),
		field.String("reference").Optional().Nillable().Immutable().Comment("That of money which the order did not take."),
		field.String("note").Optional().Nillable(),
		list("note_values", column.NoteValues{}),
	}
}

// Indexes of an order's event.
func (OrderEvent) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("order_id"),
		index.Fields("merchant_id", "position").Unique(),
		index.Fields("reference").Annotations(entsql.IndexWhere("reference IS NOT NULL")),
	}
}
