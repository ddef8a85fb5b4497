package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seckill/test/check"
)

// breachesShown is for each rule; one fault tends to break the same one many times.
const breachesShown = 3

// describe says how much happened, so that a drill in which nothing did is no pass to trust.
func describe(seed uint64, h *check.History, throttled int, breaches []check.Breach) string {
	told, ended, bySale, erased := map[string]int{}, map[string]int{}, map[string]int{}, map[string]bool{}
	for _, c := range h.Calls {
		if c.Sent < h.Drill.Calm {
			told[c.Code]++
		}
	}
	for _, o := range h.Orders {
		ended[o.Status]++
		bySale[o.Sale]++
		if o.BuyerErased {
			erased[o.Buyer] = true
		}
	}
	refunds := 0
	for _, taken := range h.Charges {
		if taken.Refunded > 0 {
			refunds++
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d: %d faults, %d calls (%d unanswered, %d unavailable, %d interrupted, %d sold out, %d at the limit), "+
		"%d orders (%d paid, %d cancelled, %d expired, %d from the line), %d buyers erased, %d charges (%d refunded, %d calls throttled), %d breaches\n",
		seed, len(h.Outages), len(h.Calls), told[check.NoAnswer], told["UNAVAILABLE"], told["INTERRUPTED"], told["SOLD_OUT"], told["LIMIT_REACHED"],
		len(h.Orders), ended["PAID"], ended["CANCELLED"], ended["EXPIRED"], len(h.Orders)-bySale[h.Drill.SellsOut], len(erased),
		len(h.Charges), refunds, throttled, len(breaches))
	shown := map[check.Rule]int{}
	for _, b := range breaches {
		if shown[b.Rule]++; shown[b.Rule] <= breachesShown {
			fmt.Fprintf(&text, "  %v\n", b)
		}
	}
	return text.String()
}

// keepEvidence writes the history, with its moments in nanoseconds, and each instance's log.
func keepEvidence(root string, seed uint64, h *check.History, w *servers) (string, error) {
	dir := filepath.Join(root, fmt.Sprintf("seed-%d", seed))
	encoded, err := json.Marshal(h)
	errs := []error{err, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "history.json"), encoded, 0o600)}
	for i, in := range w.instances {
		errs = append(errs, os.WriteFile(filepath.Join(dir, fmt.Sprintf("instance-%d.log", i)), []byte(in.log.String()), 0o600))
	}
	return dir, errors.Join(errs...)
}
