package graph

import (
	"cmp"
	"time"

	"seckill/graph/model"
	"seckill/graph/scalar"
	"seckill/internal/platform/fault"
)

// refusals splits a mutation's error into its userErrors and its top-level error.
func refusals(err error) ([]*model.UserError, error) {
	if refusal := fault.As(err); refusal != nil && refusal.Code.IsRefusal() {
		return convertAll(refusal.List(), toUserError), nil
	}
	return []*model.UserError{}, err
}

func toUserError(refusal *fault.Error) *model.UserError {
	userError := &model.UserError{
		Code: model.UserErrorCode(refusal.Code), Message: refusal.Message,
		Reason: cmp.Or(refusal.Reason, string(refusal.Code)), Values: convertAll(refusal.Values, toNamedValue),
	}
	if refusal.Field != "" {
		userError.Field = &refusal.Field
	}
	if refusal.RetryAfter > 0 {
		userError.RetryAfterMs = new(scalar.RoundUp(refusal.RetryAfter, time.Millisecond))
	}
	return userError
}

func toNamedValue(value fault.Value) *model.NamedValue { return new(model.NamedValue(value)) }
