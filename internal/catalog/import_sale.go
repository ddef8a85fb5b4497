package catalog

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/table"
	"seckill/internal/stock/rules"
)

// The terms of a new sale whose rows leave them out, which are those of SaleInput.
const (
	defaultLimit     = 1
	defaultPayWithin = 300
)

// salePlan is what a table says about one sale.
type salePlan struct {
	rows []*SaleRow
	// stored is nil for a new sale. change is nil for that too, and for one that is approved.
	stored, next *ent.Sale
	change       *rules.Change
}

// findSales gathers the rows of each sale. A row without an id goes by the starts
// that the sales will have after this table, so that it means the same sale next time.
func (g *goodsPlan) findSales() (found []*salePlan) {
	byID, byStart := map[uuid.UUID]*salePlan{}, map[int64][]*salePlan{}
	for _, s := range g.sales {
		byID[s.ID] = &salePlan{stored: s}
	}
	for _, change := range g.applications {
		byID[change.Sale.ID].change = change
	}
	join := func(r *SaleRow, s *salePlan) {
		if r.sale, s.rows = s, append(s.rows, r); len(s.rows) == 1 {
			found = append(found, s)
		}
	}
	for _, r := range g.rows {
		if r.SaleID != nil {
			join(r, byID[*r.SaleID])
		}
	}
	for _, s := range g.sales {
		start := cmp.Or(agreed(byID[s.ID].rows, colStart, startOf), &s.StartsAt).UnixMilli()
		byStart[start] = append(byStart[start], byID[s.ID])
	}
	for _, r := range g.rows {
		if r.SaleID != nil {
			continue
		}
		if r.StartsAt == nil {
			r.Refuse(errEmpty(colStart, "a row without a sale's id"))
			continue
		}
		start := r.StartsAt.UnixMilli()
		if len(byStart[start]) > 1 {
			if standing := slices.DeleteFunc(slices.Clone(byStart[start]), (*salePlan).isSetAside); len(standing) > 0 {
				byStart[start] = standing
			}
		} else if byStart[start] == nil {
			byStart[start] = []*salePlan{{}}
		}
		if len(byStart[start]) > 1 {
			r.Refuse(fault.Invalid(colStart, "AMBIGUOUS_SALE", "is that of more than one sale of these goods; say which with sale_id"))
		} else {
			join(r, byStart[start][0])
		}
	}
	return found
}

func (s *salePlan) isSetAside() bool {
	return s.stored.Review == sale.ReviewRejected || s.stored.Review == sale.ReviewWithdrawn
}

func startOf(r *SaleRow, _ string) *time.Time { return r.StartsAt }
func endOf(r *SaleRow, _ string) *time.Time   { return r.EndsAt }

func (im *importer) planSale(g *goodsPlan, s *salePlan) {
	terms := rules.Terms{
		Price: money.Money{Currency: g.next.Currency}, PerBuyerLimit: new(defaultLimit), PayWithinSeconds: defaultPayWithin, Admission: sale.AdmissionFirstCome,
	}
	if s.stored != nil {
		terms = rules.TermsOf(s.stored)
	}
	goodsChanges := make([][]string, len(s.rows))
	for i, r := range s.rows {
		goodsChanges[i], r.Changes = r.Changes, nil
	}
	s.readUnits(g, &terms)
	s.readPrices(&terms)
	s.readWindow(&terms, im.zone)
	s.readEntry(&terms)

	action := im.apply(g, s, terms)
	for i, r := range s.rows {
		if r.Action = action; action == Create {
			r.Changes = nil
		} else {
			r.SaleID = &s.stored.ID
		}
		r.Changes = append(goodsChanges[i], r.Changes...)
		if len(r.Problems) == 0 {
			r.UnitPrice, r.StartsAt, r.EndsAt = new(rules.PriceOf(s.next, r.variant)), &s.next.StartsAt, &s.next.EndsAt
		}
	}
}

// apply holds new or changed terms against the catalog's checks. Terms that stay are not judged again, as their time may be over.
func (im *importer) apply(g *goodsPlan, s *salePlan, terms rules.Terms) Action {
	changed := slices.IndexFunc(s.rows, func(r *SaleRow) bool { return len(r.Changes) > 0 })
	if s.stored != nil && changed < 0 {
		s.next = s.stored
		return Unchanged
	}
	s.next = &ent.Sale{ID: im.db.NewID(), GoodsID: g.id, MerchantID: g.next.MerchantID, CreatedAt: im.now, Version: 1}
	terms.ApplyTo(s.next)
	if s.stored != nil && s.change == nil {
		for _, r := range s.rows {
			if len(r.Changes) > 0 {
				r.Refuse(fault.Because(fault.InvalidState, "SALE_APPROVED", "The sale is approved, so a table cannot change it.").At(r.Changes[0]))
			}
		}
		return Unchanged
	}
	var err error
	if !hasProblems(s.rows) && g.isSound {
		err = checkTerms(terms, g.next, im.now)
		s.requireStock(g)
	}
	im.needsFormat = im.needsFormat || needsFormat(terms)
	action := Create
	if s.stored == nil {
		im.decided.NewSales = append(im.decided.NewSales, s.next)
	} else {
		action, s.next, s.change.Goods = Update, s.change.Sale, g.next
		edit := rules.EditTerms(im.caller.Actor(), func(next *rules.Terms, _ *ent.Goods) error { *next = terms; return nil })
		if editErr := edit.Apply(s.change); !errors.Is(editErr, rules.ErrUnchanged) {
			err = cmp.Or(err, editErr)
		}
	}
	blame(s.rows, err, saleColumns, func(i int) uuid.UUID { return terms.Variants[i].ID })
	return action
}

// requireStock says now what approval would say later, when the merchant is no longer at their table.
func (s *salePlan) requireStock(g *goodsPlan) {
	for _, r := range s.rows {
		if r.Units == nil || (s.stored != nil && !slices.Contains(r.Changes, colUnits)) {
			continue
		}
		if most := g.most(r.variant); most != nil && *r.Units > *most {
			r.Refuse(fault.Because(fault.NotEnoughStock, "STOCK_SHORT", "The sale needs {needed} units of {name}, which has {stock}. Raise its stock.",
				*r.Units, cmp.Or(r.Variant, g.next.Name), *most).At(colUnits))
		}
	}
}

// readUnits leaves the sale's other variants as they are, so that one row of it can be pasted alone.
func (s *salePlan) readUnits(g *goodsPlan, terms *rules.Terms) {
	seen := map[uuid.UUID]int{}
	terms.Variants = slices.DeleteFunc(terms.Variants, func(v column.SaleVariant) bool { return g.next.Variants.Find(v.ID) == nil })
	for _, r := range s.rows {
		if first, twice := seen[r.variant]; twice && len(r.Problems) == 0 {
			r.Refuse(fault.Because(fault.InvalidInput, "DUPLICATE_ROW", "Row {row} is for the same sale and variant.", first))
			continue
		}
		seen[r.variant] = r.Number
		units, isNew := &terms.Stock, s.stored == nil
		if r.variant != uuid.Nil {
			if isNew = terms.Variants.Index(r.variant) < 0; isNew {
				terms.Variants = append(terms.Variants, column.SaleVariant{ID: r.variant})
			}
			units = &terms.Variants[terms.Variants.Index(r.variant)].Stock
		}
		switch {
		case r.Units == nil && isNew:
			r.Refuse(errEmpty(colUnits, "what is not on sale yet"))
		case r.Units == nil:
			r.Units = new(*units)
		case isNew || *r.Units != *units:
			*units = *r.Units
			noteChange([]*SaleRow{r}, colUnits)
		}
	}
	if len(terms.Variants) > 0 {
		terms.Stock = terms.Variants.Sum().Stock
		for _, r := range byVariant(s.rows)[uuid.Nil] {
			if len(r.Problems) == 0 && (len(r.Changes) > 0 || r.Text(colUnits) != "") {
				r.Refuse(fault.Invalid(colVariant, "VARIANT_NEEDED", "must say which of the goods' variants the row is for"))
			}
		}
	}
}

func (s *salePlan) readPrices(terms *rules.Terms) {
	offered := prices{&terms.Price.Minor, map[uuid.UUID]**int64{}}
	for i := range terms.Variants {
		offered.own[terms.Variants[i].ID] = &terms.Variants[i].Price
	}
	switch currency := s.rows[0].currency; {
	case !offered.read(s.rows, colSalePrice, colVariantSalePrice, s.stored == nil):
		if s.stored == nil && currency != "" {
			refuseAll(s.rows, errEmpty(colSalePrice, "a new sale"))
		}
	case currency != terms.Price.Currency:
		terms.Price.Currency = currency
		noteChange(s.rows, colSalePrice)
	}
}

// differs notes a change if rows have given a value that is not the present one.
func (s *salePlan) differs(column string, given, present *time.Time) bool {
	if given == nil || (present != nil && given.Equal(*present)) {
		return false
	}
	noteChange(s.rows, column)
	return true
}

func (s *salePlan) readWindow(terms *rules.Terms, zone *time.Location) {
	start, end := agreed(s.rows, colStart, startOf), agreed(s.rows, colEnd, endOf)
	if end == nil && s.stored == nil {
		refuseAll(s.rows, errEmpty(colEnd, "a new sale"))
	}
	before := *terms
	if movesStart, movesEnd := s.differs(colStart, start, &terms.StartsAt), s.differs(colEnd, end, &terms.EndsAt); movesStart || movesEnd {
		terms.Move(*cmp.Or(start, &terms.StartsAt), *cmp.Or(end, &terms.EndsAt))
	}
	type passes struct {
		none, toTheEnd bool
		until          time.Time
	}
	asked := agreed(s.rows, colPassUntil, func(r *SaleRow, column string) *passes {
		if said := (passes{none: r.Says(column, wordsForNone), toTheEnd: r.Says(column, wordsForEnd)}); said.none || said.toTheEnd {
			return &said
		}
		if until := r.Time(column, zone); until != nil {
			return &passes{until: *until}
		}
		return nil
	})
	switch {
	case asked == nil:
	case asked.none && terms.PassUntil != nil:
		terms.SetPassUntil(nil)
		noteChange(s.rows, colPassUntil)
	case asked.toTheEnd && (s.stored == nil || !rules.IsMembersOnly(s.stored)):
		terms.SetPassUntil(new(terms.EndsAt))
		noteChange(s.rows, colPassUntil)
	case !asked.until.IsZero():
		s.differs(colPassUntil, &asked.until, before.PassUntil)
		terms.SetPassUntil(&asked.until)
	}
}

func (s *salePlan) readEntry(terms *rules.Terms) {
	const unlimited = math.MinInt
	limit := *cmp.Or(terms.PerBuyerLimit, new(unlimited))
	setTerm(s, &limit, colLimit, func(r *SaleRow, column string) *int {
		if r.Says(column, wordsForNone) {
			return new(unlimited)
		}
		return r.Int(column)
	})
	if terms.PerBuyerLimit = &limit; limit == unlimited {
		terms.PerBuyerLimit = nil
	}
	setTerm(s, &terms.PayWithinSeconds, colPayWithin, (*SaleRow).Int)
	setTerm(s, &terms.ClosesAtDraw, colClosesAtDraw, (*SaleRow).Bool)
	setTerm(s, &terms.Admission, colAdmission, func(r *SaleRow, name string) *sale.Admission { return table.Choose(r.Row, name, admissions) })
	setTerm(s, &terms.CaptchaKinds, colCaptcha, func(r *SaleRow, name string) *uint8 { return (*uint8)(table.Choose(r.Row, name, captchas)) })
}

func setTerm[Value comparable](s *salePlan, term *Value, column string, read func(*SaleRow, string) *Value) {
	if value := agreed(s.rows, column, read); value != nil && *value != *term {
		*term = *value
		noteChange(s.rows, column)
	}
}
