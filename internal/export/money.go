package export

import (
	"context"
	"strconv"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/money"
	"seckill/internal/platform/table"
)

// moneySheet merges the sources of money by time. The sum of its amounts is the revenue, which package catalog works out from the orders.
type moneySheet struct {
	service *Service
	request
	sales   map[uuid.UUID]bool
	sources []*source
}

// Money opens the sheet of the payments, refunds and disputes that the query of a URL asks for.
func (s *Service) Money(query string) (Sheet, error) {
	r, err := parse(query, "from", "to", "timeZone", "saleId", "merchantId")
	return &moneySheet{service: s, request: r, sources: newSources(r.filter.CreatedFrom, r.filter.CreatedBefore)}, err
}

func (s *moneySheet) Name() string { return s.fileName("money") }

func (*moneySheet) Header() []string {
	return []string{
		"time", "kind", "amount", "currency", "status", "provider", "reference", "intent", "real",
		"order_number", "order_id", "sale_id", "external_id",
	}
}

func (s *moneySheet) Next(ctx context.Context, caller access.Caller) (rows [][]string, more bool, err error) {
	if err := s.admit(caller, access.Orders|access.Payments, s.sales == nil); err != nil {
		return nil, false, err
	}
	if s.sales == nil {
		sales, err := s.service.salesOf(ctx, s.request)
		if len(sales) == 0 {
			return nil, false, err
		}
		s.sales = make(map[uuid.UUID]bool, len(sales))
		for _, id := range sales {
			s.sales[id] = true
		}
	}
	err = s.service.db.Snapshot(ctx, func(tx *ent.Tx) error {
		for _, from := range s.sources {
			if err := from.fill(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	for {
		from, more := earliest(s.sources)
		if from == nil {
			return rows, more, nil
		}
		if l := from.take(); l.counts && s.sales[l.sale] && (l.isReal || !s.service.live) {
			rows = append(rows, s.row(from.kind, l))
		}
	}
}

func (s *moneySheet) row(kind string, l line) []string {
	return []string{
		timeCell(&l.at, s.zone), kind, string(money.Money{Minor: l.amount, Currency: l.currency}.Amount()), l.currency, l.status,
		l.provider, table.TextCell(l.reference), table.TextCell(l.intent), strconv.FormatBool(l.isReal),
		numberCell(l.order), l.order.String(), l.sale.String(), table.CodeCell(l.externalID),
	}
}
