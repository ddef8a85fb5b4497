package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// TicketPage is a part of a draw's list in its final order, so that an ended line can be checked without reading
// its places. Page 0 is written last, so a list that has it is whole.
type TicketPage struct{ ent.Schema }

// Fields of a page.
func (TicketPage) Fields() []ent.Field {
	return []ent.Field{id(), reference("sale_id"), field.Int("number").Immutable(), field.Bytes("tickets").Immutable().Comment("16 bytes each.")}
}

// Indexes of a page.
func (TicketPage) Indexes() []ent.Index {
	return []ent.Index{index.Fields("sale_id", "number").Unique()}
}
