// Package export writes a merchant's orders and money as the rows of spreadsheets. It only reads, and holds no
// connection between two pages, however slowly they are taken.
package export

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/order"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

// pageSize is the most rows of a table that one statement looks at.
const pageSize = 500

// Sheet is one export under way. It is of no use after an error.
type Sheet interface {
	// Name is that of its file, without the ending.
	Name() string
	Header() []string
	// Next checks the caller's rights, and returns the next page. A page may be empty although there are more.
	Next(ctx context.Context, caller access.Caller) (rows [][]string, more bool, err error)
}

// Service opens sheets.
type Service struct {
	db   *store.DB
	live bool
}

// New returns the service. The money of a live shop leaves out what is pretend.
func New(db *store.DB, live bool) *Service { return &Service{db, live} }

// request is what a sheet was asked for.
type request struct {
	filter order.Filter
	zone   *time.Location
	// saleField names the input that gave the filter's sale.
	saleField string
}

// admit checks a caller's rights. The first call keeps the filter to the merchant
// whom they may see, so a later one fails if they no longer may.
func (r *request) admit(caller access.Caller, scopes access.Scopes, first bool) (err error) {
	if err := cmp.Or(caller.RequireMerchant(), caller.RequireScope(scopes, "The export")); err != nil {
		return err
	}
	if !first && r.filter.Merchant == nil {
		return caller.RequireOperator()
	}
	r.filter, err = r.filter.For(caller)
	return err
}

// salesOf returns the sales that an admitted request covers, oldest first.
func (s *Service) salesOf(ctx context.Context, r request) ([]uuid.UUID, error) {
	query := store.RealSales(s.db.Sale).Where(sale.ReviewEQ(sale.ReviewApproved))
	if r.filter.Sale != nil {
		query = s.db.Sale.Query().Where(sale.ID(*r.filter.Sale))
	}
	if r.filter.Merchant != nil {
		query.Where(sale.MerchantID(*r.filter.Merchant))
	}
	ids, err := query.Order(ent.Asc(sale.FieldCreatedAt, sale.FieldID)).IDs(ctx)
	if err == nil && len(ids) == 0 && r.filter.Sale != nil {
		return nil, fault.Missing(r.saleField, "sale of yours")
	}
	return ids, err
}

func (r *request) fileName(kind string) string {
	if r.filter.Sale != nil {
		return kind + "-" + r.filter.Sale.String()
	}
	return kind
}
