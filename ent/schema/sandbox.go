package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// SandboxPayment is the sandbox provider's side of a payment. Like a real
// provider's records, it refers to no other table.
type SandboxPayment struct{ ent.Schema }

// Fields of a sandbox payment.
func (SandboxPayment) Fields() []ent.Field {
	return []ent.Field{
		id(),
		field.Int64("amount").Immutable(),
		field.String("currency").Immutable(),
		field.String("description").Immutable(),
		field.String("return_url").Immutable(),
		field.Enum("status").Values("open", "paid", "closed", "refunded"),
	}
}
