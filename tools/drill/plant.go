package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seckill/test/check"
	"seckill/test/testenv"
)

// bug is a change to the source that breaks a promise.
type bug struct {
	breaks             check.Rule
	file, right, wrong string
}

// bugs show that the checks can fail, and TestEveryBugCanStillBePlanted that their files and lines are still there.
// All but the first leave books that balance.
var bugs = map[string]bug{
	// The ledger trusts the gate with the per-buyer limit, which shows only while Redis is away.
	"no-limit": {check.NeverOversold, "internal/stock/rules/take.go", "buyer.Held+quantity > s.PerBuyerLimit", "quantity > s.PerBuyerLimit"},
	// The gate never gives back the units that it set aside.
	"stranded-units": {check.NeverUndersold, "internal/stock/gate/apply.lua", "queued - entry.quantity", "queued"},
	// The gate never gives back the units that it set aside of a variant.
	"stranded-variant": {check.NeverUndersold, "internal/stock/gate/apply.lua", "leave('U' .. entry.variant, entry.quantity)", ""},
	// A gate from before an erasure goes on counting the erased account against its person.
	"revived-person": {check.NeverUndersold, "internal/stock/ledger/erase.go", "t.Sale.PersonsErased, e.hadPersons = true,", "t.Sale.PersonsErased, e.hadPersons = false,"},
	// INTERRUPTED is told but not stored, so an old copy of the queue can still make the order.
	"unstored-refusal": {check.OutcomesAreFinal, "internal/stock/ledger/purchase.go", "else if outcome.Final {", "else if outcome.Final && outcome.Refusal != fault.Interrupted {"},
	// Money for an order that can no longer take it is kept.
	"kept-money": {check.Money, "internal/stock/rules/payment_report.go", "refund.CauseUnwanted)", "refund.CauseUnwanted).Status = refund.StatusDone"},
	// The draw's key leaves out the bytes that came after the list, so whoever reads the seed can foresee it.
	"foreseen-draw": {check.FairDraw, "internal/stock/rules/line_draw.go", "slices.Concat(seed, ticketsHash, randomness)", "slices.Concat(seed, ticketsHash)"},
	// Other instances do not hear of a logout.
	"local-logout": {check.RedisIsDisposable, "internal/account/logout.go", ".SetEnded(true).SetChangedAt(now)", ".SetEnded(true)"},
}

// build compiles seckill into dir, with the named bug if there is one. The source is not touched.
func build(ctx context.Context, dir, planted string) (testenv.Program, error) {
	if planted == "" {
		return testenv.Build(ctx, "seckill", dir)
	}
	overlay, err := bugs[planted].writeOverlay(dir)
	if err != nil {
		return testenv.Program{}, fmt.Errorf("plant %s: %w", planted, err)
	}
	return testenv.Build(ctx, "seckill", dir, "-overlay", overlay)
}

// plantIn returns the text of the bug's file under root, with the bug in it.
func (b bug) plantIn(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, b.file))
	if err == nil && strings.Count(string(source), b.right) != 1 {
		err = fmt.Errorf("%s must contain %q once", b.file, b.right)
	}
	return strings.Replace(string(source), b.right, b.wrong, 1), err
}

func (b bug) writeOverlay(dir string) (string, error) {
	source, err := b.plantIn(".")
	if err != nil {
		return "", err
	}
	planted, overlay := filepath.Join(dir, filepath.Base(b.file)), filepath.Join(dir, "overlay.json")
	index, err := json.Marshal(map[string]any{"Replace": map[string]string{b.file: planted}})
	return overlay, errors.Join(err, os.WriteFile(planted, []byte(source), 0o600), os.WriteFile(overlay, index, 0o600))
}
