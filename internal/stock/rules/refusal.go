package rules

import "seckill/internal/platform/fault"

// Explain puts a reason for not selling into words.
func Explain(code fault.Code) *fault.Error {
	r := &fault.Error{Code: code}
	switch code {
	case fault.InvalidInput:
		return fault.Invalid("quantity", "OUT_OF_RANGE", "must be between {min} and {max}", 1, MaxQuantity)
	case fault.NotStarted:
		r.Message = "The sale has not started."
	case fault.Paused:
		r.Message = "The sale is paused."
	case fault.Ended:
		r.Message = "The sale has ended."
	case fault.SoldOut:
		r.Message = "The sale is sold out."
	case fault.VariantSoldOut:
		r.Message, r.Field = "This variant is sold out, but others are left.", "variantId"
	case fault.NotEnoughStock:
		r.Message, r.Field = "Fewer units are left than you asked for.", "quantity"
	case fault.LimitReached:
		r.Message = "You would hold more units than this sale allows one buyer."
	case fault.Disqualified:
		r.Message = "The shop has barred you from this sale."
	case fault.AccountSuspended:
		r.Message = "Your account is suspended or deleted."
	case fault.LineOnly:
		r.Message = "This sale sells to its line. Call joinLine."
	case fault.PathExpired:
		r.Message, r.Field = "The path has expired. Request a new one.", "path"
	default:
		r.Message = "The purchase was interrupted and will not become an order. Request a new path."
	}
	return r
}
