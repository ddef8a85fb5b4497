package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/bulk"
	"seckill/internal/stock/rules"
)

// facts says what lookUp reads of each attempt.
type facts uint8

const (
	// heldUnits are read only in a sale that counts them.
	heldUnits facts = 1 << iota
	// exclusions are whether the buyer is suspended or barred.
	exclusions
	// buyersLocked makes those hold until the commit: an erasure either is seen, or waits and then sees what the buyer got.
	buyersLocked
	knownOutcomes
)

// Each of these probes an index for a row of the batch, in the sale $1.
const (
	// The range of one pair can use only the index of buyer and sale. With
	// "sale_id = $1", the planner might read all orders of a sale that it takes for small.
	heldByBuyerSQL = `CASE WHEN $2 THEN COALESCE((
		SELECT SUM(quantity) FROM orders
		WHERE (buyer_id, sale_id) >= (a.buyer, $1) AND (buyer_id, sale_id) <= (a.buyer, $1) AND NOT released
	), 0) ELSE 0 END`
	heldByPersonSQL = `COALESCE((SELECT SUM(quantity) FROM orders WHERE person = a.person AND NOT released), 0)`
	knownSQL        = `COALESCE((SELECT true FROM orders WHERE id = a.id), (SELECT true FROM refusals WHERE id = a.id), false)`
	barredSQL       = `COALESCE((SELECT true FROM bars WHERE buyer_id = a.buyer AND sale_id = $1), false)`
	// A person is barred together with any account that has used their pass. The hash is that of one sale.
	personBarredSQL = ` OR EXISTS (SELECT 1 FROM bars WHERE sale_id = $1 AND buyer_id IN (
		SELECT buyer_id FROM orders WHERE person = a.person UNION ALL SELECT buyer_id FROM places WHERE person = a.person))`
)

// barsPersons reports whether a batch that asks for exclusions needs the column person.
func barsPersons(s *ent.Sale) bool { return s.Barred > 0 && s.PassUntil != nil }

// exclusionsSQL selects whether a buyer is suspended, and whether barred.
func (l *Ledger) exclusionsSQL(s *ent.Sale, wanted facts) string {
	if wanted&exclusions == 0 {
		return "false, false"
	}
	lock, barred := "", "false"
	if wanted&buyersLocked != 0 && l.db.Postgres {
		// The foreign key of an order or a place takes the same lock.
		lock = " FOR KEY SHARE"
	}
	if s.Barred > 0 {
		barred = barredSQL
	}
	if barsPersons(s) {
		barred += personBarredSQL
	}
	return "COALESCE((SELECT suspended FROM users WHERE id = a.buyer" + lock + "), false), " + barred
}

func newStandings(buyers int) rules.Standings {
	return rules.Standings{Suspended: map[uuid.UUID]bool{}, Barred: map[uuid.UUID]bool{}, Held: make(map[uuid.UUID]int, buyers)}
}

// lookUp reads, in one statement, how the buyers of some attempts stand in a sale, and which attempts have an outcome.
func (l *Ledger) lookUp(ctx context.Context, tx *ent.Tx, s *ent.Sale, attempts []rules.Attempt, wanted facts) (rules.Standings, []uuid.UUID, error) {
	counts := wanted&heldUnits != 0 && rules.CountsHeld(s)
	batch := bulk.Of(len(attempts), bulk.ID("buyer", func(i int) uuid.UUID { return attempts[i].Buyer }))
	known, heldByPerson := "false", "0"
	if wanted&knownOutcomes != 0 {
		known, batch.Columns = knownSQL, append(batch.Columns, bulk.ID("id", func(i int) uuid.UUID { return attempts[i].ID }))
	}
	if counts && slices.ContainsFunc(attempts, func(a rules.Attempt) bool { return a.Person != uuid.Nil }) {
		heldByPerson = heldByPersonSQL
	}
	if heldByPerson != "0" || barsPersons(s) {
		batch.Columns = append(batch.Columns, bulk.OptionalID("person", func(i int) uuid.UUID { return attempts[i].Person }))
	}
	var (
		standings                  = newStandings(len(attempts))
		decided                    []uuid.UUID
		n, units, personUnits      int64
		isKnown, suspended, barred bool
	)
	statement := "SELECT " + strings.Join([]string{"n", known, heldByBuyerSQL, heldByPerson, l.exclusionsSQL(s, wanted)}, ", ") + " FROM %s"
	err := bulk.Statement{Text: statement, Args: []any{s.ID, counts}, Table: batch}.Query(ctx, l.db, tx, func() {
		a := attempts[n-1]
		if isKnown {
			decided = append(decided, a.ID)
		}
		if suspended || barred {
			standings.Suspended[a.Buyer], standings.Barred[a.Buyer] = suspended, barred
		}
		if counts {
			standings.Held[a.Buyer] = int(units)
		}
		if counts && a.Person != uuid.Nil {
			standings.Held[a.Person] = int(personUnits)
		}
	}, &n, &isKnown, &units, &personUnits, &suspended, &barred)
	return standings, decided, err
}
