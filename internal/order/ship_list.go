package order

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/table"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// The columns of a shipping list, by the names that the export of orders gives them.
const (
	colOrderID  = "order_id"
	colNumber   = "order_number"
	colTracking = "tracking_number"
	colCarrier  = "carrier"
	colVersion  = "version"
)

// timeToReport is the end of a call's deadline that is kept for saying how far its list has got.
const timeToReport = 2 * time.Second

var shipmentsLayout = table.Layout{
	Needed:   [][]string{{colNumber, colOrderID}, {colTracking}},
	Headless: []string{colNumber, colTracking, colCarrier},
	Columns: []table.Column{
		{Name: colOrderID, Chinese: "订单ID"},
		{Name: colNumber, Chinese: "订单号", Aliases: "order,order no,订单,订单编号"},
		{Name: colTracking, Chinese: "运单号", Aliases: "tracking,tracking no,tracking code,快递单号,物流单号"},
		{Name: colCarrier, Chinese: "快递公司", Aliases: "courier,快递,物流公司,承运商"},
		{Name: colVersion, Chinese: "版本"},
	},
}

// ShipAction is what a row does to its order.
type ShipAction string

// The actions, by their names in the API.
const (
	ShipFirst     ShipAction = "SHIP"
	ShipCorrect   ShipAction = "CORRECT"
	ShipUnchanged ShipAction = "UNCHANGED"
	ShipSkip      ShipAction = "SKIP"
)

// ShipList is a call of shipOrders.
type ShipList struct {
	Table, Carrier                  string
	Correct, ShareTracking, Preview bool
}

// ShipRow is a row as it was understood. Its action means nothing if it has problems.
type ShipRow struct {
	*table.Row
	rules.Shipment
	Action ShipAction
	// Order is nil if Named, the cell in column, names none.
	Order         *ent.Order
	Named, column string
}

// ShipAll ships the orders of a list, as far as their rows are right.
func (s *Service) ShipAll(ctx context.Context, caller access.Caller, list ShipList) (*table.Table, []*ShipRow, error) {
	read, err := table.Read(list.Table, shipmentsLayout)
	if err != nil {
		return nil, nil, err
	}
	rows := make([]*ShipRow, len(read.Rows))
	for i, row := range read.Rows {
		rows[i] = readShipRow(read, row)
	}
	var known listedOrders
	err = s.db.Snapshot(ctx, func(tx *ent.Tx) (err error) { known, err = findListed(ctx, tx, caller, rows); return err })
	if err != nil {
		return nil, nil, err
	}
	first := map[*ent.Order]int{}
	for _, r := range rows {
		if known.identify(r); r.Order == nil || r.Action == ShipSkip {
			continue
		}
		if earlier, twice := first[r.Order]; twice {
			r.Refuse(fault.Because(fault.InvalidInput, "DUPLICATE_ROW", "Row {row} is for the same order.", earlier).At(r.column))
		} else if first[r.Order] = r.Number; len(r.Problems) == 0 {
			r.decide(list)
		}
	}
	if !list.ShareTracking {
		known.refuseShared(rows)
	}
	if !list.Preview {
		err = s.shipRows(ctx, caller, rows)
	}
	return read, rows, err
}

func readShipRow(of *table.Table, row *table.Row) *ShipRow {
	r := &ShipRow{Row: row, column: colOrderID}
	r.Carrier, r.TrackingNumber = row.Text(colCarrier), row.Code(colTracking)
	switch {
	case r.TrackingNumber != "" || len(r.Problems) > 0:
	case of.Headless:
		r.Refuse(fault.Invalid(colTracking, "EMPTY", "must follow the order's number"))
	default:
		r.Action = ShipSkip
	}
	// An id goes first, as no spreadsheet takes it for a number.
	if r.Named = row.Code(colOrderID); r.Named == "" && of.Has(colNumber) {
		r.Named, r.column = row.Code(colNumber), colNumber
	}
	r.Seen = row.Int(colVersion)
	return r
}

func (r *ShipRow) acts() bool {
	return len(r.Problems) == 0 && (r.Action == ShipFirst || r.Action == ShipCorrect)
}

// decide asks the rules what shipping the order would do.
func (r *ShipRow) decide(list ShipList) {
	o := r.Order
	sameNumber := table.Same(o.TrackingNumber, text.Narrow(r.TrackingNumber))
	if sameNumber && (r.Carrier == "" || table.Same(o.Carrier, r.Carrier)) {
		r.Action, r.Carrier = ShipUnchanged, *o.Carrier
		return
	}
	r.Action, r.Carrier = ShipFirst, cmp.Or(r.Carrier, list.Carrier, *cmp.Or(o.Carrier, new("")))
	err := cleanShipment(&r.Shipment, colTracking)
	if o.Status != entorder.StatusPaid {
		// The version guards the address of a parcel that is yet to go. Here it would only hide the status, which has raised it.
		r.Seen = nil
	}
	if o.ShippedAt != nil {
		if r.Action = ShipCorrect; !list.Correct {
			err = cmp.Or[error](err, fault.Because(fault.InvalidState, "ALREADY_SHIPPED", "The order was shipped with {carrier} as {trackingNumber}.",
				*o.Carrier, *o.TrackingNumber).At(colTracking))
		}
	}
	r.Refuse(cmp.Or(err, rules.MayShip(o, r.Shipment)))
}

// shipRows gives each change the version that was judged, so an order that someone else has shipped since is refused.
func (s *Service) shipRows(ctx context.Context, caller access.Caller, rows []*ShipRow) error {
	var sales []uuid.UUID
	bySale := map[uuid.UUID][]*ShipRow{}
	for _, r := range rows {
		if !r.acts() {
			continue
		}
		if err := s.requireMarkedAddress(ctx, r.Order, r.Shipment); err != nil {
			return err
		}
		sale := r.Order.SaleID
		if bySale[sale] = append(bySale[sale], r); len(bySale[sale]) == 1 {
			sales = append(sales, sale)
		}
	}
	for _, sale := range sales {
		for chunk := range slices.Chunk(bySale[sale], rules.MaxBatch) {
			if err := s.shipBatch(ctx, caller, sale, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) shipBatch(ctx context.Context, caller access.Caller, sale uuid.UUID, rows []*ShipRow) error {
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) < timeToReport {
		for _, r := range rows {
			r.Refuse(fault.Because(fault.InvalidState, "NOT_REACHED", "The call ran out of time before this row. Send the list again."))
		}
		return nil
	}
	ids, changes := make([]uuid.UUID, len(rows)), make([]rules.OrderChange, len(rows))
	for i, r := range rows {
		r.Seen = new(int(r.Order.Version))
		ids[i], changes[i] = r.Order.ID, rules.Ship(r.Shipment, caller.Actor())
	}
	for i, err := range s.ledger.ChangeEach(ctx, sale, ids, changes) {
		if refusal := fault.As(err); err != nil && (refusal == nil || !refusal.Code.IsRefusal()) {
			return err
		}
		rows[i].Refuse(err)
	}
	return nil
}
