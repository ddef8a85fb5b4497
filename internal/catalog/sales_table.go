package catalog

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
	"seckill/internal/platform/table"
	"seckill/internal/stock/rules"
)

// SalesCopy is a call of salesTable.
type SalesCopy struct {
	TimeZone                 string
	Chinese                  bool
	StartsFrom, StartsBefore *time.Time
	Goods, Merchant          *uuid.UUID
}

// SalesTemplate is a table of sales that has no rows.
func SalesTemplate(chinese bool) (string, error) {
	return table.Write([][]string{salesHeader(chinese)})
}

func salesHeader(chinese bool) (header []string) {
	for _, c := range salesLayout.Columns {
		if chinese {
			c.Name = c.Chinese
		}
		header = append(header, c.Name)
	}
	return header
}

// SalesTable writes a merchant's sales so that ImportSales finds nothing to change in them.
func (s *Service) SalesTable(ctx context.Context, caller access.Caller, of SalesCopy) (string, error) {
	zone, zoneErr := table.Zone(of.TimeZone)
	merchant, err := caller.Merchant(of.Merchant)
	if err := cmp.Or(err, zoneErr); err != nil {
		return "", err
	}
	query := store.RealSales(s.db.Sale).Order(sale.ByStartsAt(), sale.ByID()).Limit(table.MaxRows + 1)
	if merchant != nil {
		query.Where(sale.MerchantID(*merchant))
	}
	if of.Goods != nil {
		query.Where(sale.GoodsID(*of.Goods))
	}
	if of.StartsFrom != nil {
		query.Where(sale.StartsAtGTE(*of.StartsFrom))
	}
	if of.StartsBefore != nil {
		query.Where(sale.StartsAtLT(*of.StartsBefore))
	}
	sales, err := query.WithGoods().All(ctx)
	if err != nil {
		return "", err
	}
	rows, size := [][]string{salesHeader(of.Chinese)}, 0
	for _, one := range sales {
		for _, row := range rowsOf(one, one.Edges.Goods, zone) {
			// Counting the most that quotes and separators can add keeps the table one that can be pasted back.
			joined := strings.Join(row, `""`)
			if rows, size = append(rows, row), size+len(joined)+strings.Count(joined, `"`); size > table.MaxBytes {
				return "", table.ErrTooLarge
			}
		}
		if len(rows)-1 > table.MaxRows {
			return "", table.ErrTooManyRows
		}
	}
	return table.Write(rows)
}

// rowsOf leaves stock empty, as a copy must not set it. A time has its offset, so that no spreadsheet rewrites it as a local date.
func rowsOf(s *ent.Sale, g *ent.Goods, zone *time.Location) (rows [][]string) {
	moment := func(t time.Time) string { return t.In(zone).Format(time.RFC3339Nano) }
	price := func(minor *int64) string {
		if minor == nil {
			return "none"
		}
		return table.PriceCell(money.Money{Minor: *minor, Currency: s.Currency})
	}
	cells := map[string]string{
		colSKU: table.CodeCell(g.Sku), colName: table.TextCell(&g.Name), colTitle: table.TextCell(g.Title),
		colDetail: table.ParagraphsCell(g.Detail), colImageURL: table.TextCell(g.ImageURL), colSaleID: s.ID.String(),
		colSalePrice: price(&s.Price), colCurrency: s.Currency, colUnits: strconv.Itoa(s.Stock), colStart: moment(s.StartsAt), colEnd: moment(s.EndsAt),
		colLimit: "none", colPayWithin: strconv.Itoa(s.PayWithinSeconds), colAdmission: string(s.Admission), colClosesAtDraw: "no", colPassUntil: "none",
		colCaptcha: cmp.Or(strings.Join(column.CaptchaKinds(s.CaptchaKinds).Names(), " or "), "none"),
	}
	if s.Currency == g.Currency {
		cells[colRegularPrice] = price(&g.Price)
	}
	if s.PerBuyerLimit > 0 {
		cells[colLimit] = strconv.Itoa(s.PerBuyerLimit)
	}
	if s.ClosesAtDraw {
		cells[colClosesAtDraw] = "yes"
	}
	if rules.IsMembersOnly(s) {
		cells[colPassUntil] = "end"
	} else if s.PassUntil != nil {
		cells[colPassUntil] = moment(*s.PassUntil)
	}
	add := func() {
		row := make([]string, len(salesLayout.Columns))
		for i, c := range salesLayout.Columns {
			row[i] = cells[c.Name]
		}
		rows = append(rows, row)
	}
	for _, offered := range s.Variants {
		// A variant can be removed while only withdrawn or rejected applications offer it.
		if v := g.Variants.Find(offered.ID); v != nil {
			cells[colVariant], cells[colVariantSKU] = table.TextCell(&v.Name), table.CodeCell(v.SKU)
			cells[colUnits], cells[colVariantSalePrice] = strconv.Itoa(offered.Stock), price(offered.Price)
			if s.Currency == g.Currency {
				cells[colVariantRegularPrice] = price(v.Price)
			}
			add()
		}
	}
	if rows == nil {
		add()
	}
	return rows
}
