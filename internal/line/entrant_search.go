package line

import (
	"context"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/place"
	"seckill/ent/predicate"
	"seckill/internal/platform/page"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

const (
	maxSearch = 100
	// maxCompared is how many nicknames one page of a search reads. They are folded here, as no index finds a part of one.
	maxCompared = 20_000
)

// Search looks for entrants. Its zero value is no search.
type Search struct {
	Text *string
	// Buyers returns those whose phone number or external id some text is.
	Buyers func(context.Context, string) ([]uuid.UUID, error)
}

// find returns the tickets from which a page of a search comes. If it stopped short of the line's end, readTo says where.
func (s *Service) find(ctx context.Context, of *ent.Sale, request page.Request, wanted predicate.Place, search Search) (tickets []uuid.UUID, readTo page.Cursor, err error) {
	buyers, err := search.Buyers(ctx, *search.Text)
	if err == nil {
		tickets, err = s.findByID(ctx, of, *search.Text, buyers)
	}
	if err != nil || len(tickets) > 0 {
		return tickets, readTo, err
	}
	return s.findByNickname(ctx, of, request, wanted, *search.Text)
}

// findByID reads no places but those that are named. An order number costs a pass over the sale's orders.
func (s *Service) findByID(ctx context.Context, of *ent.Sale, typed string, buyers []uuid.UUID) (tickets []uuid.UUID, err error) {
	var named []predicate.Place
	var isOrder predicate.Order
	typed = strings.ToLower(strings.TrimPrefix(text.Compact(typed), "#"))
	if id, err := uuid.Parse(typed); err == nil {
		named, buyers, isOrder = append(named, place.ID(id)), append(buyers, id), order.ID(id)
	} else if rules.IsNumber(typed) {
		isOrder = func(s *sql.Selector) {
			s.Where(sql.P(func(b *sql.Builder) { b.WriteString("CAST(orders.id AS text) LIKE ").Arg("%" + typed) }))
		}
	}
	if isOrder != nil {
		orders, err := s.db.Order.Query().Where(order.SaleID(of.ID), isOrder).Select(order.FieldBuyerID).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, o := range orders {
			named = append(named, place.And(place.BuyerID(o.BuyerID), place.Or(place.OrderID(o.ID), place.ID(o.ID))))
		}
	}
	// The sale stays out of the query, or a planner that takes it for a small one would read its whole line.
	rows, err := s.db.Place.Query().Where(place.Or(append(named, place.BuyerIDIn(buyers...))...)).Select(place.FieldSaleID).All(ctx)
	for _, row := range rows {
		if row.SaleID == of.ID {
			tickets = append(tickets, row.ID)
		}
	}
	return tickets, err
}

func (s *Service) findByNickname(ctx context.Context, of *ent.Sale, request page.Request, wanted predicate.Place, typed string) (tickets []uuid.UUID, readTo page.Cursor, err error) {
	var rows []struct {
		ID       uuid.UUID `sql:"id"`
		JoinedAt time.Time `sql:"joined_at"`
		Nickname string    `sql:"nickname"`
	}
	nickname := func(*sql.Selector) string {
		return "(SELECT nickname FROM users WHERE users.id = places.buyer_id) AS nickname"
	}
	err = s.inOrderOfJoining(ctx, page.Request{Size: maxCompared, After: request.After}, func(places *ent.PlaceQuery) error {
		return places.Where(place.SaleID(of.ID), wanted).Select(place.FieldID, place.FieldJoinedAt).Aggregate(nickname).Scan(ctx, &rows)
	})
	words := text.Words(typed)
	for i, row := range rows {
		if i == maxCompared {
			return tickets, page.At(rows[i-1].JoinedAt, rows[i-1].ID), nil
		}
		folded := text.Searchable(row.Nickname, nil)
		hasWords := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(folded, word) })
		if hasWords || strings.Contains(row.Nickname, typed) {
			if tickets = append(tickets, row.ID); len(tickets) > request.Size {
				break
			}
		}
	}
	return tickets, readTo, err
}
