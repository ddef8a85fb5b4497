package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/choice"
	"seckill/ent/payment"
	"seckill/ent/place"
	"seckill/ent/sale"
	"seckill/internal/platform/bulk"
	"seckill/internal/stock/rules"
)

// Disown takes from a copy of a shop what belongs to the original.
// No instance may be serving it. If it is interrupted, it must be run again.
func (l *Ledger) Disown(ctx context.Context) error {
	if err := l.disownPayments(ctx); err != nil {
		return err
	}
	undrawn, err := l.db.Sale.Query().Where(sale.SeedNotNil(), sale.AdmissionEQ(sale.AdmissionLine), sale.DrawnAtIsNil()).IDs(ctx)
	if err != nil {
		return err
	}
	for _, id := range undrawn {
		if err := l.reseed(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// reseed gives a line that is not drawn a new seed, so that the copy's draw does not give away the original's.
func (l *Ledger) reseed(ctx context.Context, saleID uuid.UUID) error {
	seed := newSeed()
	err := l.db.Write(ctx, func(tx *ent.Tx) error { return tx.Sale.Update().Where(sale.ID(saleID)).SetSeed(seed).Exec(ctx) })
	if err != nil {
		return err
	}
	for after := uuid.Nil; ; {
		places, err := l.db.Place.Query().Where(place.SaleID(saleID), place.IDGT(after)).
			Order(place.ByID()).Limit(purgeSize).Select(place.FieldChoices).All(ctx)
		if len(places) == 0 {
			return err
		}
		var ofPlaces, ofChoices []ranked
		for _, p := range places {
			rank := rules.Rank(seed, p.ID)
			ofPlaces = append(ofPlaces, ranked{p.ID, rank})
			for nth := range p.Choices {
				ofChoices = append(ofChoices, ranked{choiceID(p.ID, nth), rank})
			}
		}
		err = l.db.Write(ctx, func(tx *ent.Tx) error {
			return bulk.Exec(ctx, l.db, tx, setRanks(place.Table, ofPlaces), setRanks(choice.Table, ofChoices))
		})
		if err != nil {
			return err
		}
		after = places[len(places)-1].ID
	}
}

type ranked struct {
	id   uuid.UUID
	rank int64
}

func setRanks(table string, rows []ranked) bulk.Statement {
	return bulk.Statement{Text: "UPDATE " + table + " SET rank = a.rank FROM %s WHERE " + table + ".id = a.id", Table: bulk.Of(len(rows),
		bulk.ID("id", func(i int) uuid.UUID { return rows[i].id }),
		bulk.Number("rank", func(i int) int64 { return rows[i].rank }),
	)}
}

// disownPayments makes every payment one that was taken elsewhere, so that the copy can neither close nor refund it.
func (l *Ledger) disownPayments(ctx context.Context) error {
	for {
		ids, err := l.db.Payment.Query().Where(payment.ProviderNEQ(rules.Manual)).Limit(purgeSize).IDs(ctx)
		if len(ids) == 0 {
			return err
		}
		batch := bulk.Of(len(ids), bulk.ID("id", func(i int) uuid.UUID { return ids[i] }))
		err = l.db.Write(ctx, func(tx *ent.Tx) error {
			return bulk.Exec(ctx, l.db, tx, bulk.Statement{Text: `
				UPDATE payments SET provider = $1, url = NULL, problem = NULL, due_at = NULL,
					status = CASE status WHEN 'OPEN' THEN 'CLOSED' ELSE status END,
					refund = CASE refund WHEN 'NONE' THEN refund ELSE 'DONE' END
				FROM %s WHERE payments.id = a.id`,
				Table: batch, Args: []any{rules.Manual}},
				bulk.Statement{Text: `
				UPDATE refunds SET status = 'DONE', problem = NULL, retry_at = NULL FROM %s WHERE refunds.payment_id = a.id`, Table: batch})
		})
		if err != nil {
			return err
		}
	}
}
