package graph

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"

	"github.com/google/uuid"

	"seckill/ent"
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

type (
	placeResolver struct{ *resolver }
	drawResolver  struct{ *resolver }
)

func (r *resolver) Place() generated.PlaceResolver { return placeResolver{r} }
func (r *resolver) Draw() generated.DrawResolver   { return drawResolver{r} }

func (r placeResolver) Order(ctx context.Context, place *model.Place) (*model.Order, error) {
	if place.Status != model.PlaceStatusOrdered {
		return nil, nil
	}
	found, err := byIDWith(ctx, place.Ticket, "ticket", r.Orders.Get)
	return toOrder(found), err
}

func (r drawResolver) Tickets(ctx context.Context, draw *model.Draw, offset int32) ([]string, error) {
	tickets, err := r.Lines.Tickets(ctx, draw.Sale, int(offset))
	return uuid.UUIDs(tickets).Strings(), err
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
		Status: model.PlaceStatus(place.Status), Quantity: int32(place.Quantity), JoinedAt: place.JoinedAt,
	}
	if place.Position > 0 {
		shown.Position, shown.UnitsAhead = new(int32(place.Position)), new(int32(min(place.UnitsAhead, math.MaxInt32)))
	}
	return shown
}

func toDraw(sale *ent.Sale) *model.Draw {
	if len(sale.Seed) == 0 {
		return nil
	}
	hash := sha256.Sum256(sale.Seed)
	draw := &model.Draw{Sale: sale, SeedHash: hex.EncodeToString(hash[:]), DrawnAt: sale.DrawnAt, Disqualified: int32(sale.Disqualified)}
	if sale.DrawnAt != nil {
		draw.Seed = new(hex.EncodeToString(sale.Seed))
	}
	return draw
}
