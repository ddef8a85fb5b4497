package graph

import (
	"fmt"

	"github.com/google/uuid"

	"seckill/graph/model"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
	"seckill/internal/platform/text"
)

// parseID reads the id in the named argument.
func parseID(field, value string) (uuid.UUID, error) {
	id, err := uuid.Parse(value)
	if err != nil {
		id, err = uuid.Parse(text.Narrow(value))
	}
	if err != nil {
		return uuid.Nil, fault.Invalid(field, "BAD_ID", "must be an id that this server issued")
	}
	return id, nil
}

func parseOptionalID(field string, value *string) (*uuid.UUID, error) {
	if value == nil {
		return nil, nil
	}
	id, err := parseID(field, *value)
	return &id, err
}

func parsePrice(input *model.MoneyInput) (money.Money, error) {
	return money.NewPrice("price", input.Amount, input.Currency)
}

// convertNumber converts an optional number between the schema's Int and Go's.
func convertNumber[To, From int | int32](value *From) *To {
	if value == nil {
		return nil
	}
	return new(To(*value))
}

// convertEnums converts between two enums that have the same values.
func convertEnums[To, From ~string](values []From) []To {
	return convertAll(values, func(value From) To { return To(value) })
}

func convertAll[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func toPageInfo[Row any](p page.Page[Row]) *model.PageInfo {
	info := &model.PageInfo{HasNextPage: p.HasNext}
	if p.End != (page.Cursor{}) {
		info.EndCursor = new(p.End.String())
	}
	return info
}

// nullIfMissing is for a query whose answer to "no such thing" is null.
func nullIfMissing(err error) error {
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

func nullIfEmpty(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}

func parseIDs(field string, values []string) (ids []uuid.UUID, err error) {
	for i := 0; i < len(values) && err == nil; i++ {
		var id uuid.UUID
		id, err = parseID(fmt.Sprintf("%s[%d]", field, i), values[i])
		ids = append(ids, id)
	}
	return ids, err
}
