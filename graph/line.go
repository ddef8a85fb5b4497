package graph

import (
	"cmp"
	"context"
	"math"

	"github.com/google/uuid"

	entorder "seckill/ent/order"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/graph/transport"
	"seckill/internal/funnel"
	"seckill/internal/line"
)

func (r mutationResolver) JoinLine(ctx context.Context, input model.JoinLineInput) (*model.PlacePayload, error) {
	saleID, err := parseID("saleId", input.SaleID)
	choices, choicesErr := parseIDs("choices", input.Choices)
	if err := cmp.Or(err, choicesErr); err != nil {
		return placePayload(nil, err)
	}
	payload, err := placePayload(r.Lines.Join(ctx, callerOf(ctx), line.Request{
		Sale: saleID, Quantity: int(input.Quantity), Choices: choices, Pass: orEmpty(input.Pass),
		Channel: entorder.Channel(input.Channel), Captcha: fromCaptchaAnswer(input.Captcha),
	}))
	r.countAnswer(saleID, payload.UserErrors, err, funnel.Join)
	return payload, err
}

func (r mutationResolver) LeaveLine(ctx context.Context, saleID string) (*model.PlacePayload, error) {
	id, err := parseID("saleId", saleID)
	if err != nil {
		return placePayload(nil, err)
	}
	return placePayload(r.Lines.Leave(ctx, callerOf(ctx), id))
}

func (r queryResolver) MyPlace(ctx context.Context, saleID string) (*model.Place, error) {
	id, err := parseID("saleId", saleID)
	if err != nil {
		return nil, err
	}
	place, err := r.Lines.Place(ctx, callerOf(ctx), id)
	return toPlace(place), nullIfMissing(err)
}

func (r subscriptionResolver) PlaceStatus(ctx context.Context, saleID string) (<-chan *model.Place, error) {
	id, err := parseID("saleId", saleID)
	if err != nil {
		return nil, err
	}
	places, err := r.Lines.Follow(ctx, callerOf(ctx), id)
	return transport.Relay(ctx, places, toPlace, nil), err
}

type placeResolver struct{ *resolver }

func (r *resolver) Place() generated.PlaceResolver { return placeResolver{r} }

func (r placeResolver) Order(ctx context.Context, place *model.Place) (*model.Order, error) {
	if place.OrderID == uuid.Nil {
		return nil, nil
	}
	found, err := r.Orders.Get(ctx, callerOf(ctx), place.OrderID, "ticket")
	return toOrder(found), err
}

func placePayload(place *line.Place, err error) (*model.PlacePayload, error) {
	userErrors, err := refusals(err)
	return &model.PlacePayload{Place: toPlace(place), UserErrors: userErrors}, err
}

func toPlace(place *line.Place) *model.Place {
	if place == nil {
		return nil
	}
	shown := &model.Place{
		Sale: place.Sale, ChoiceIDs: place.Choices[:], ID: place.Ticket.String(), Ticket: place.Ticket.String(), SaleID: place.Sale.String(),
		Status: model.PlaceStatus(place.Status), Quantity: int32(place.Quantity), JoinedAt: place.JoinedAt, OrderID: place.Order, SoldOut: place.SoldOut,
	}
	if place.Position > 0 {
		shown.Position, shown.UnitsAhead = new(int32(place.Position)), new(int32(min(place.UnitsAhead, math.MaxInt32)))
	}
	return shown
}
