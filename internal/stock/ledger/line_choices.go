package ledger

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/choice"
	"seckill/ent/place"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// choiceID follows from the ticket, so that choices need no index by place.
func choiceID(ticket uuid.UUID, nth int) uuid.UUID {
	ticket[len(ticket)-1] ^= byte(nth)
	return ticket
}

func (t *saleTx) insertChoices(places []*ent.Place) {
	var rows []ent.Choice
	for _, p := range places {
		for nth, variant := range p.Choices {
			rows = append(rows, ent.Choice{ID: choiceID(p.ID, nth), VariantID: variant, PlaceID: p.ID, Rank: p.Rank, Quantity: p.Quantity})
		}
	}
	batch := bulk.Of(len(rows),
		bulk.ID("id", func(i int) uuid.UUID { return rows[i].ID }),
		bulk.ID("variant_id", func(i int) uuid.UUID { return rows[i].VariantID }),
		bulk.ID("place_id", func(i int) uuid.UUID { return rows[i].PlaceID }),
		bulk.Number("rank", func(i int) int64 { return rows[i].Rank }),
		bulk.Number("quantity", func(i int) int { return rows[i].Quantity }),
	)
	t.pending.add(bulk.Insert("choices", batch, bulk.Value{Name: "sale_id", Value: t.Sale.ID}, bulk.Value{Name: "round", Value: t.Sale.Round}))
}

// deleteChoices is for places that wait no longer.
func (t *saleTx) deleteChoices(ctx context.Context, places ...*ent.Place) (err error) {
	var ids []uuid.UUID
	for _, p := range places {
		for nth := range p.Choices {
			ids = append(ids, choiceID(p.ID, nth))
		}
	}
	if len(ids) > 0 {
		_, err = t.tx.Choice.Delete().Where(store.IDIn(choice.FieldID, ids)).Exec(ctx)
	}
	return err
}

// waitingFor selects the choices of the places that wait for a variant.
func (t *saleTx) waitingFor(variant uuid.UUID) *ent.ChoiceQuery {
	return t.tx.Choice.Query().Where(choice.SaleID(t.Sale.ID), choice.VariantID(variant), choice.Round(t.Sale.Round))
}

// waitingPlaces selects the places that are in the sale's line now.
func (t *saleTx) waitingPlaces() *ent.PlaceQuery {
	return t.tx.Place.Query().Where(place.SaleID(t.Sale.ID), place.Round(t.Sale.Round), place.StatusEQ(place.StatusWaiting))
}

// headOfLine returns, in their order, the first of the places that what is free could serve. It skips no such place.
func (t *saleTx) headOfLine(ctx context.Context) ([]*ent.Place, error) {
	if len(t.Sale.Variants) == 0 {
		return t.waitingPlaces().Where(place.QuantityLTE(t.Sale.Remaining)).Order(place.ByRank(), place.ByID()).Limit(rules.MaxBatch).All(ctx)
	}
	compare := func(a, b *ent.Choice) int { return rules.ComparePlaces(a.Rank, a.PlaceID, b.Rank, b.PlaceID) }
	// Behind lastKnown, a place that was not read may come before one that was.
	var firsts []*ent.Choice
	var lastKnown *ent.Choice
	for _, variant := range t.Sale.Variants {
		if variant.Remaining == 0 {
			continue
		}
		// Some of those who list a variant will get one that they want more.
		enough := min(rules.MaxChoices*(variant.Remaining+4), rules.MaxBatch/2)
		found, err := t.waitingFor(variant.ID).Where(choice.QuantityLTE(variant.Remaining)).
			Order(choice.ByRank(), choice.ByPlaceID()).Limit(enough).Select(choice.FieldRank, choice.FieldPlaceID).All(ctx)
		if err != nil {
			return nil, err
		}
		if len(found) == enough && (lastKnown == nil || compare(found[enough-1], lastKnown) < 0) {
			lastKnown = found[enough-1]
		}
		firsts = append(firsts, found...)
	}
	slices.SortFunc(firsts, compare)
	var tickets []uuid.UUID
	for _, c := range slices.CompactFunc(firsts, func(a, b *ent.Choice) bool { return a.PlaceID == b.PlaceID }) {
		if len(tickets) < rules.MaxBatch && (lastKnown == nil || compare(c, lastKnown) <= 0) {
			tickets = append(tickets, c.PlaceID)
		}
	}
	return t.tx.Place.Query().Where(store.IDIn(place.FieldID, tickets)).Order(place.ByRank(), place.ByID()).All(ctx)
}
