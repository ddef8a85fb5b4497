package line

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/ticketpage"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

const (
	// TicketsPerPage is the most tickets in one answer, and those in one stored page.
	TicketsPerPage = 5000
	ticketSize     = len(uuid.UUID{})
	// pagesPerWrite keeps a transaction to about a megabyte.
	pagesPerWrite = 12
)

const insertPageSQL = "INSERT INTO ticket_pages (id, sale_id, number, tickets) VALUES ($1, $2, $3, $4) ON CONFLICT (sale_id, number) DO NOTHING"

// Tickets returns a page of a sale's list, in ascending order until the draw and from then on in the order drawn.
func (s *Service) Tickets(ctx context.Context, sale *ent.Sale, offset int) (tickets []uuid.UUID, err error) {
	if offset < 0 {
		return nil, fault.Invalid("offset", "NEGATIVE", "must not be negative")
	}
	if sale.DrawnAt == nil && len(sale.TicketsHash) == 0 {
		return nil, nil
	}
	if !sale.Active {
		if stored, found, err := s.storedTickets(ctx, sale.ID, offset); found || err != nil {
			return stored, err
		}
	}
	var drawn bool
	_, err = s.read(ctx, sale.ID, reading{atLeast: sale.Version, read: func(v *lineCache) { tickets, drawn = v.list(), v.ranked }})
	if err == nil && drawn && sale.DrawnAt == nil {
		// The rest of the answer is from just before the draw.
		tickets = slices.Clone(tickets)
		rules.SortTickets(tickets, nil)
	}
	if err == nil && !sale.Active {
		// A list that no instance has stored is read whole this once.
		if err := s.storeTickets(ctx, sale.ID, tickets); err != nil {
			s.log.Warn("a draw's list could not be stored", "sale", sale.ID, "error", err)
		} else {
			s.caches.Invalidate(sale.ID)
		}
	}
	return tickets[min(offset, len(tickets)):min(offset+TicketsPerPage, len(tickets))], err
}

func (s *Service) storedTickets(ctx context.Context, saleID uuid.UUID, offset int) (tickets []uuid.UUID, found bool, err error) {
	if found, err = s.hasStoredTickets(ctx, saleID); !found {
		return nil, false, err
	}
	first, last := offset/TicketsPerPage, (offset+TicketsPerPage-1)/TicketsPerPage
	pages, err := s.db.TicketPage.Query().Where(ticketpage.SaleID(saleID), ticketpage.NumberIn(first, last)).Order(ticketpage.ByNumber()).All(ctx)
	for _, stored := range pages {
		for ticket := range slices.Chunk(stored.Tickets, ticketSize) {
			tickets = append(tickets, uuid.UUID(ticket))
		}
	}
	tickets = tickets[min(offset%TicketsPerPage, len(tickets)):]
	return tickets[:min(TicketsPerPage, len(tickets))], true, err
}

func (s *Service) hasStoredTickets(ctx context.Context, saleID uuid.UUID) (bool, error) {
	return s.db.TicketPage.Query().Where(ticketpage.SaleID(saleID), ticketpage.Number(0)).Exist(ctx)
}

// storeTickets takes a list in its final order. Instances that do so at once write the same.
func (s *Service) storeTickets(ctx context.Context, saleID uuid.UUID, tickets []uuid.UUID) (err error) {
	for number := len(tickets) / TicketsPerPage; number >= 0 && err == nil; number -= pagesPerWrite {
		err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
			for n := number; n > number-pagesPerWrite && n >= 0 && err == nil; n-- {
				joined := []byte{}
				for _, ticket := range tickets[n*TicketsPerPage : min((n+1)*TicketsPerPage, len(tickets))] {
					joined = append(joined, ticket[:]...)
				}
				err = store.Exec(ctx, tx, insertPageSQL, uuid.Must(uuid.NewV7()), saleID, n, joined)
			}
			return err
		})
	}
	return err
}
