package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// NoAnswer is the Code of a call whose reply did not come.
const NoAnswer = "NO_ANSWER"

// Call is one request and what its sender was told. A repeat is another Call.
type Call struct {
	// Field is the query, mutation or subscription.
	Field    string
	Instance int `json:",omitzero"`
	// Via is the mutation that was sent in place of Field, if that took a table or a list of one row.
	Via string `json:",omitzero"`
	// Caller is the account, and Session names its session or API key. Both are empty without a token.
	Caller, Session string `json:",omitzero"`
	Sent, Answered  Moment

	// Goods, Sale, Order and Targets are what the call is about. Targets are accounts, an API key or an invitation.
	Goods, Sale, Order string   `json:",omitzero"`
	Targets            []string `json:",omitzero"`
	// Path numbers the path that a purchase or its result is about, from 1.
	Path int `json:",omitzero"`
	// Units is a quantity, or a change of the goods' stock. Variants has its variant, or the choices for a line.
	Units    int      `json:",omitzero"`
	Variants []string `json:",omitzero"`
	// Stock has the totals that the call gives to goods or a sale, by variant. Without variants the key is empty.
	Stock map[string]int `json:",omitzero"`
	// SKU is the one that the call gives to goods.
	SKU string `json:",omitzero"`
	// Pass says that a right pass came with the call or its path, and Person is whom that names.
	Pass   bool   `json:",omitzero"`
	Person string `json:",omitzero"`
	// Captcha is the id of a captcha whose right answer came with the call.
	Captcha string `json:",omitzero"`
	// PassUntil is the term that the call sets, with Never for null.
	PassUntil *Moment `json:",omitzero"`
	// Version is the one that the sender says they read.
	Version *int `json:",omitzero"`
	// Key is what a repeat shares with the first call: an idempotency key, a payment's reference or a tracking number.
	Key string `json:",omitzero"`
	// Amount is the part that refundOrder asks for, and zero for the rest.
	Amount int64 `json:",omitzero"`
	// Role is the one that setUserRole gives, and Everywhere is the argument of logout.
	Role       string `json:",omitzero"`
	Everywhere bool   `json:",omitzero"`
	// Scopes and ReadOnly are those of the key that createApiKey makes, or of an invitation.
	Scopes   []string `json:",omitzero"`
	ReadOnly bool     `json:",omitzero"`

	// Code and Reason are those of the failure, of the call's refusal or of its purchase's refusal.
	Code, Reason string `json:",omitzero"`
	// Purchase is the id of the purchase that the reply showed, and Status is its status.
	Purchase, Status string `json:",omitzero"`
	// Made names what the call made: goods, a sale, a secret, or a session or key. A login's Caller is the account that it entered.
	Made string `json:",omitzero"`
	// Sales, Orders, Places and Events are those that the reply showed.
	Sales  []Sale  `json:",omitzero"`
	Orders []Order `json:",omitzero"`
	Places []Place `json:",omitzero"`
	Events []Event `json:",omitzero"`
	// After is the event behind which orderEvents was asked to read the feed of Targets[0].
	After string `json:",omitzero"`
}

// Succeeded reports whether the call was answered, and not refused.
func (c Call) Succeeded() bool { return c.Code == "" }

// Undecided reports whether the outcome is open, so that the caller should send the same call again.
func (c Call) Undecided() bool {
	return slices.Contains([]string{NoAnswer, "UNAVAILABLE", "BUSY", "RATE_LIMITED", "INTERNAL"}, c.Code)
}

func (c Call) mayHaveActed() bool { return c.Succeeded() || c.Undecided() }

func (c Call) is(fields ...string) bool { return slices.Contains(fields, c.Field) }

func (c Call) targets(id string) bool { return slices.Contains(c.Targets, id) }

// variant is empty for a call about a whole sale.
func (c Call) variant() string { return cmp.Or(c.Variants...) }

// subjects lists everything that the call is about or showed.
func (c Call) subjects() []string {
	ids := append([]string{c.Caller, c.Goods, c.Sale, c.Order, c.Made, c.Session}, c.Targets...)
	for _, o := range c.Orders {
		ids = append(ids, o.ID)
	}
	for _, p := range c.Places {
		ids = append(ids, p.Ticket)
	}
	return ids
}

// String is a line of a story.
func (c Call) String() string {
	asked := slices.Concat([]string{c.Goods, c.Sale, c.Order}, c.Targets, c.Variants, []string{c.Role, c.SKU, c.Key, c.Person})
	if c.Path != 0 {
		asked = append(asked, fmt.Sprint("path ", c.Path))
	}
	if c.Units != 0 {
		asked = append(asked, fmt.Sprint("units ", c.Units))
	}
	if c.Amount != 0 {
		asked = append(asked, fmt.Sprint("amount ", c.Amount))
	}
	if c.Stock != nil {
		asked = append(asked, strings.NewReplacer("map[:", "[", "map", "").Replace(fmt.Sprint("stock ", c.Stock)))
	}
	if c.PassUntil != nil {
		asked = append(asked, "passUntil "+clock(*c.PassUntil))
	}
	if c.Version != nil {
		asked = append(asked, fmt.Sprint("version ", *c.Version))
	}
	told := []string{c.Status, c.Code}
	if len(c.Sales) == 0 {
		told = append(told, c.Made)
	}
	if c.Reason != c.Code {
		told = append(told, c.Reason)
	}
	told = slices.Concat(told, describe(c.Sales, "sales"), describe(c.Orders, "orders"), describe(c.Places, "places"))
	return fmt.Sprintf("%s to %s  %s: %s(%s) -> %s", clock(c.Sent), clock(c.Answered), cmp.Or(c.Caller, "a visitor"), c.Field,
		join(asked, ", "), cmp.Or(join(told, " "), "done"))
}

func describe[T fmt.Stringer](shown []T, plural string) []string {
	switch len(shown) {
	case 0:
		return nil
	case 1:
		return []string{shown[0].String()}
	default:
		return []string{fmt.Sprint(len(shown), " ", plural)}
	}
}

func join(words []string, separator string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), separator)
}

func clock(at Moment) string {
	if at == Never {
		return "never"
	}
	return fmt.Sprintf("%.3fs", at.Seconds())
}
