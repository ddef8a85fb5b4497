package graph

import (
	"reflect"

	"seckill/graph/model"
	"seckill/internal/platform/fault"
)

// Outcome returns the sale and the code that the value of a root field shows, for the log of answers.
func Outcome(value any) (sale string, code fault.Code) {
	shown := reflect.ValueOf(value)
	if shown.Kind() != reflect.Pointer || shown.IsNil() || shown.Elem().Kind() != reflect.Struct {
		return "", ""
	}
	// Every mutation's payload has this field, and generated types share no method.
	if field := shown.Elem().FieldByName("UserErrors"); field.IsValid() && field.Len() > 0 {
		return "", fault.Code(field.Interface().([]*model.UserError)[0].Code)
	}
	switch value := value.(type) {
	case *model.PurchasePayload:
		return Outcome(value.Purchase)
	case *model.PlacePayload:
		return Outcome(value.Place)
	case *model.OrderPayload:
		return Outcome(value.Order)
	case *model.Purchase:
		if value.Refusal != nil {
			return value.SaleID, fault.Code(value.Refusal.Code)
		}
		return value.SaleID, fault.Code(value.Status)
	case *model.Place:
		return value.SaleID, fault.Code(value.Status)
	case *model.Order:
		return value.Row.SaleID.String(), fault.Code(value.Status)
	default:
		return "", ""
	}
}
