package graph

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/internal/stock/rules"
)

type drawResolver struct{ *resolver }

func (r *resolver) Draw() generated.DrawResolver { return drawResolver{r} }

func (r drawResolver) Tickets(ctx context.Context, draw *model.Draw, offset int32) ([]string, error) {
	tickets, err := r.Lines.Tickets(ctx, draw.Sale, int(offset))
	return uuid.UUIDs(tickets).Strings(), err
}

func toDraw(sale *ent.Sale) *model.Draw {
	if len(sale.Seed) == 0 {
		return nil
	}
	hash := sha256.Sum256(sale.Seed)
	draw := &model.Draw{
		Sale: sale, SeedHash: hex.EncodeToString(hash[:]), DrawnAt: sale.DrawnAt, Beacon: toBeacon(sale.Beacon),
		TicketsHash: nullIfEmpty(hex.EncodeToString(sale.TicketsHash)), Randomness: nullIfEmpty(hex.EncodeToString(sale.Randomness)),
		Barred: int32(sale.Barred), Disqualified: int32(sale.Disqualified), DisqualifiedAfterDraw: int32(sale.DisqualifiedAfterDraw),
	}
	if rules.ShowsSeed(sale) {
		draw.Seed = new(hex.EncodeToString(sale.Seed))
	}
	return draw
}

func toBeacon(b column.Beacon) *model.Beacon {
	if !b.Exists() {
		return nil
	}
	return &model.Beacon{
		Chain: b.Chain.Hash, Round: int32(b.Round), DueAt: b.Due(), Signature: nullIfEmpty(b.Signature), Late: b.Late, Overdue: b.Overdue,
		Info: &model.ChainInfo{
			PublicKey: b.Chain.PublicKey, GroupHash: b.Chain.GroupHash, BeaconID: b.Chain.BeaconID,
			PeriodSeconds: int32(b.Chain.Period), GenesisTime: time.Unix(b.Chain.Genesis, 0),
		},
	}
}
