package sandbox

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sandboxpayment"
	"seckill/internal/payment"
	"seckill/internal/platform/store"
)

const batchSize = 500

// write starts a payment, or moves one from a status to another.
type write struct {
	id       uuid.UUID
	start    *payment.Request
	from, to sandboxpayment.Status
}

// writeBatch applies writes in order, in one transaction, and returns the row that each left, or nil if there is none.
func (p *Provider) writeBatch(ctx context.Context, _ struct{}, writes []write) (rows []*ent.SandboxPayment, err error) {
	// A duplicate is a payment that another instance has just started, which the next try finds.
	for range len(writes) + 1 {
		err = p.db.Write(ctx, func(tx *ent.Tx) (err error) {
			rows, err = apply(ctx, tx, writes)
			return err
		})
		if !store.IsDuplicate(err) {
			break
		}
	}
	return rows, err
}

func apply(ctx context.Context, tx *ent.Tx, writes []write) ([]*ent.SandboxPayment, error) {
	ids := make([]uuid.UUID, len(writes))
	for i, w := range writes {
		ids[i] = w.id
	}
	// In the order of their ids, so that two instances cannot deadlock.
	stored, err := tx.SandboxPayment.Query().Where(store.IDIn(sandboxpayment.FieldID, ids), store.ForUpdate()).
		Order(sandboxpayment.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}
	current := make(map[uuid.UUID]*ent.SandboxPayment, len(writes))
	for _, row := range stored {
		current[row.ID] = row
	}

	var started []*ent.SandboxPaymentCreate
	moved := map[uuid.UUID]sandboxpayment.Status{}
	rows := make([]*ent.SandboxPayment, len(writes))
	for i, w := range writes {
		switch row := current[w.id]; {
		case row == nil && w.start != nil:
			row = &ent.SandboxPayment{ID: w.id, Status: sandboxpayment.StatusOpen, Amount: w.start.Amount.Minor, Currency: w.start.Amount.Currency}
			current[w.id] = row
			started = append(started, tx.SandboxPayment.Create().SetID(row.ID).SetStatus(row.Status).SetAmount(row.Amount).
				SetCurrency(row.Currency).SetDescription(w.start.Title()).SetReturnURL(w.start.ReturnURL))
		case row != nil && row.Status == w.from:
			row = new(*row)
			row.Status, current[w.id], moved[w.id] = w.to, row, w.to
		}
		rows[i] = current[w.id]
	}

	if err := tx.SandboxPayment.CreateBulk(started...).Exec(ctx); err != nil {
		return nil, err
	}
	byStatus := map[sandboxpayment.Status][]uuid.UUID{}
	for id, status := range moved {
		byStatus[status] = append(byStatus[status], id)
	}
	for status, ids := range byStatus {
		if err := tx.SandboxPayment.Update().Where(store.IDIn(sandboxpayment.FieldID, ids)).SetStatus(status).Exec(ctx); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
