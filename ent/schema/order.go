package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"
)

// Order is a purchase that won. Its id is the purchase's nonce.
type Order struct{ ent.Schema }

// Fields of an order.
func (Order) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("sale_id"),
		reference("buyer_id"),
		person(),
		orderStatus(),
		field.Bool("released").Default(false).Comment("The order has given its units back."),
		field.String("goods_name").Immutable(),
		field.String("sku").Optional().Nillable().Immutable().Comment("Empty if the goods had none. Null stands for its sale's former_sku."),
		field.UUID("variant_id", uuid.UUID{}).Optional().Immutable(),
		field.String("variant_name").Optional().Nillable().Immutable(),
		field.String("variant_sku").Optional().Nillable().Immutable(),
		field.Int64("unit_price").Immutable(),
		field.String("currency").Immutable(),
		field.Int("quantity").Immutable(),
		channel(),
		field.Time("created_at").Immutable(),
		field.Time("pay_by"),
		field.Time("paid_at").Optional().Nillable(),
		field.Bool("pretend").Default(false).Comment("The money that paid it was pretend."),
		field.Int64("refunded").Default(0).Comment("The sum of the refunds of the payment that paid it."),
		field.String("recipient").Optional().Nillable().Sensitive(),
		field.String("recipient_phone").Optional().Nillable().Sensitive(),
		field.Text("address").Optional().Nillable().Sensitive(),
		field.Bool("readdressed").Default(false).Comment("The address was replaced when the order was ready to ship."),
		field.String("carrier").Optional().Nillable(),
		field.String("tracking_number").Optional().Nillable(),
		field.Time("shipped_at").Optional().Nillable(),
		field.Int64("version").Comment("The sale's version when this row last changed."),
	}
}

func orderStatus() ent.Field {
	return field.Enum("status").NamedValues(
		"Unpaid", "UNPAID", "Paid", "PAID", "Held", "HELD", "Shipped", "SHIPPED", "Completed", "COMPLETED",
		"Cancelled", "CANCELLED", "Expired", "EXPIRED", "Refunded", "REFUNDED")
}

func channel() ent.Field {
	return field.Enum("channel").NamedValues("Web", "WEB", "Android", "ANDROID", "IOS", "IOS", "Other", "OTHER").Immutable()
}

// Edges of an order.
func (Order) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("sale", Sale.Type).Field("sale_id").Unique().Required().Immutable(),
		edge.To("buyer", User.Type).Field("buyer_id").Unique().Required().Immutable(),
	}
}

// Indexes of an order. Each one is paid for on the purchase path.
func (Order) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("buyer_id", "sale_id"),
		index.Fields("sale_id", "version"),
		personIndex(),
		// Every order is in one of these two. Between them they hold any list of a sale's orders as a few sorted runs.
		index.Fields("sale_id", "status", "created_at", "id").StorageKey("order_with_address").Annotations(entsql.IndexWhere("address IS NOT NULL")),
		index.Fields("sale_id", "status", "created_at", "id").StorageKey("order_without_address").Annotations(entsql.IndexWhere("address IS NULL")),
		index.Fields("status", "pay_by"),
		index.Fields("status").StorageKey("order_pretend").Annotations(entsql.IndexWhere("pretend")),
	}
}

// Annotations of an order.
func (Order) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Checks(map[string]string{"order_quantity": "quantity > 0"})}
}
