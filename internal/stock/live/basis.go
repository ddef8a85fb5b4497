package live

import (
	"context"
	"encoding/binary"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/basis"
)

// noteSale makes the answer under ctx depend on what Sale has returned, and on the status which the clock gives that.
func (c *SaleCache) noteSale(ctx context.Context, id uuid.UUID, row *ent.Sale) {
	read := basis.Of(ctx)
	if read == nil {
		return
	}
	read.While(func() bool {
		if held := c.held(id); held != nil {
			return held == row
		}
		entry, found := c.inactive.GetEntryQuietly(id)
		return found && entry.Value == row
	})
	if row != nil {
		c.noteWindow(read, row)
	}
}

// NoteSalesOf makes the answer under ctx depend on the active sales of some goods. Call it before reading them.
func (c *SaleCache) NoteSalesOf(ctx context.Context, goods uuid.UUID) {
	read := basis.Of(ctx)
	if read == nil {
		return
	}
	before := c.stampOf(goods)
	read.While(func() bool { return c.stampOf(goods) == before })
	for _, active := range c.ActiveOf(goods) {
		c.noteWindow(read, active)
	}
}

// noteWindow gives a sale's window by this machine's clock, which is the one that a basis reads.
func (c *SaleCache) noteWindow(read *basis.Basis, of *ent.Sale) {
	ahead := c.db.Ahead()
	read.Until(of.StartsAt.Add(ahead), of.EndsAt.Add(ahead))
}

// stampOf differs for each state of some goods' sales, as revisions are random.
func (c *SaleCache) stampOf(goods uuid.UUID) (stamp uint64) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, s := range c.byGoods[goods] {
		stamp += binary.BigEndian.Uint64(s.sale.Revision[8:]) + uint64(s.sale.Version)
	}
	return stamp
}
