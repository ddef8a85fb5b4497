package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
	"github.com/google/uuid"
)

// Webhook is an endpoint that is sent a merchant's feed, and how far it has got.
type Webhook struct{ ent.Schema }

// Fields of a webhook.
func (Webhook) Fields() []ent.Field {
	return []ent.Field{
		id(),
		reference("merchant_id"),
		field.String("url").Immutable().Sensitive(),
		field.String("secret").Sensitive(),
		field.String("previous_secret").Optional().Sensitive().Comment("Signs too, for a while after rotated_at."),
		field.Time("rotated_at").Optional().Nillable(),
		field.UUID("created_by", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.Time("created_at").Immutable(),
		field.Int64("position").Comment("That of the last event the endpoint accepted."),
		field.Int64("message_end").Comment("Beyond position, the last event of the message that is being tried."),
		field.Bool("sale_events").Default(false).Immutable().Comment("It is sent milestones too."),
		field.Int64("milestone").Default(0).Comment("The number of the last milestone that the endpoint accepted."),
		field.Int("replays").Default(0),
		field.UUID("lease", uuid.UUID{}).Optional().Nillable().Comment("Names the delivery under way, which lasts until due_at."),
		field.Time("due_at").Comment("No delivery starts before this."),
		field.Int("failures").Default(0).Comment("Failed tries since the last success."),
		field.Time("delivered_at").Optional().Nillable(),
		field.String("last_error").Optional().Nillable(),
		field.Time("last_error_at").Optional().Nillable(),
	}
}

// Edges of a webhook.
func (Webhook) Edges() []ent.Edge {
	return []ent.Edge{edge.To("merchant", User.Type).Field("merchant_id").Unique().Required().Immutable()}
}

// Indexes of a webhook.
func (Webhook) Indexes() []ent.Index {
	return []ent.Index{index.Fields("merchant_id")}
}
