package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"

	"seckill/ent/column"
)

// Sale is a window in which some units of goods go for a special price. Its
// row is the lock under which stock and orders change. At every commit,
// stock = remaining + returned + the units that orders hold.
type Sale struct{ ent.Schema }

// Fields of a sale.
func (Sale) Fields() []ent.Field {
	return append([]ent.Field{
		id(),
		reference("goods_id"),
		reference("merchant_id"),
		field.Int64("price").Comment("In the currency's smallest unit."),
		field.String("currency"),
		field.Time("starts_at"),
		field.Time("ends_at"),
		field.Int("per_buyer_limit").Default(0).Comment("0 is no limit."),
		field.Int("pay_within_seconds"),
		field.Uint8("captcha_kinds").Default(0).Comment("The bits of captcha.Kinds."),
		field.Enum("review").
			NamedValues("Pending", "PENDING", "Approved", "APPROVED", "Rejected", "REJECTED", "Withdrawn", "WITHDRAWN").
			Default("PENDING"),
		field.String("review_note").Optional().Nillable(),
		field.Bool("paused").Default(false),
		field.Bool("merchant_suspended").Default(false).Comment("Follows the merchant's account, and acts as a pause."),
		field.Time("pass_until").Optional().Nillable(),
		field.Bool("early_access").Default(false).Comment("The merchant meant the sale to open to all at pass_until, and not to be for members only."),
		field.Bool("persons_erased").Default(false).
			Comment("An erasure has taken the person off an order, so a gate may count units against a person who no longer holds them."),
		field.Int("barred").Default(0).Comment("How many bars the sale has."),
		field.Int("disqualified").Default(0).Comment("Its DISQUALIFIED places."),
		field.Int("disqualified_after_draw").Default(0),
		field.Bool("active").Default(false).Comment("True from approval until the unsold units go back to the goods."),
		field.Int("stock"),
		field.Int("remaining"),
		field.Int("unpaid").Default(0),
		field.Int("returned").Default(0).Comment("Units given back to the goods after the end."),
		list("variants", column.SaleVariants{}),
		field.Int64("version").Default(1),
		field.UUID("revision", uuid.UUID{}).Optional().
			Comment("Random for each version. A database that has lost commits uses versions again, but never a revision."),
		field.Int64("freed_version").Default(0).Comment("A gate below this version may not refuse: it has missed freed units or a purchase."),
		field.Enum("admission").NamedValues("FirstCome", "FIRST_COME", "Line", "LINE").Default("FIRST_COME"),
		field.Bytes("seed").Optional().Sensitive().Comment("Part of the key that orders a line. Made at approval, and secret until the draw."),
		field.String("former_sku").Optional().Nillable().Comment("The goods' SKU for those orders that release 2 or an earlier one made."),
		field.Time("sold_out_at").Optional().Nillable(),
		field.Bool("closes_at_draw").Default(false).Comment("The line takes nobody once its list is closed."),
		field.Time("list_closed_at").Optional().Nillable(),
		field.Bytes("tickets_hash").Optional(),
		field.Text("beacon").GoType(column.Beacon{}).Optional(),
		field.Bytes("randomness").Optional(),
		field.Time("drawn_at").Optional().Nillable(),
		field.Int("waiting").Default(0).Comment("Its WAITING places, and 0 once its line has ended."),
		field.Int("round").Default(0).Comment("Unused, but release 2 reads and writes it."),
		field.Time("created_at").Immutable(),
		rehearsal(),
	}, idempotency()...)
}

// Edges of a sale.
func (Sale) Edges() []ent.Edge {
	return []ent.Edge{edge.To("goods", Goods.Type).Field("goods_id").Unique().Required().Immutable()}
}

// Indexes of a sale.
func (Sale) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("active"),
		index.Fields("goods_id"),
		index.Fields("starts_at", "id"),
		index.Fields("merchant_id", "created_at"),
		idempotencyIndex(),
	}
}

// Annotations of a sale.
func (Sale) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Checks(map[string]string{
		"sale_units": "remaining >= 0 AND unpaid >= 0 AND returned >= 0 AND remaining + unpaid + returned <= stock",
	})}
}
