package rehearsal

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"seckill/internal/apiclient"
)

// Report is what happened in a rehearsal.
type Report struct {
	Buyers      int     `json:"buyers"`
	Stock       int     `json:"stock"`
	Connections int     `json:"connections"`
	Seconds     float64 `json:"seconds"`
	// Logins is nil unless the plan asked for them.
	Logins *Wave `json:"logins,omitempty"`
	// Arrival is the buyers' renewing their sessions and opening the sale's page. Seconds leaves it out.
	Arrival Wave `json:"arrival"`
	// Line is nil unless the plan asked for one.
	Line *Line `json:"line,omitempty"`
	// Outcomes counts buyers by their final answer: ORDERED, MISSED, or a refusal's code.
	Outcomes map[string]int `json:"outcomes"`
	// Retries counts the answers that made a buyer try again. NO_ANSWER is a lost reply.
	Retries map[string]int `json:"retries"`
	// OrdersPerSecond is taken from the first request until the last winner knew or, in a line, from the start to the last order.
	OrdersPerSecond float64 `json:"ordersPerSecond"`
	// Latency has an entry for each operation, and "whole" for a buyer's way to the final answer.
	Latency  map[string]apiclient.Latency `json:"latency"`
	Balanced bool                         `json:"balanced"`
	// Differences say where the books are off.
	Differences []string `json:"differences"`
}

func newReport(plan Plan, seen tally, elapsed time.Duration, orderingSeconds float64, differences []string) Report {
	r := Report{
		Buyers: plan.Buyers, Stock: plan.Stock, Connections: min(plan.Connections, plan.Buyers),
		Seconds: elapsed.Seconds(), Outcomes: seen.outcomes, Retries: seen.retries,
		Latency:  map[string]apiclient.Latency{},
		Balanced: len(differences) == 0, Differences: append([]string{}, differences...),
	}
	if len(seen.orders) > 0 {
		r.OrdersPerSecond = float64(len(seen.orders)) / orderingSeconds
	}
	for step, samples := range seen.latencies {
		r.Latency[step] = apiclient.Summarize(samples)
	}
	return r
}

// Print writes the report for a person to read.
func (r Report) Print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	if r.Logins != nil {
		fmt.Fprintf(w, "%d buyers logged in for the first time in %.2f s: %.0f a second.\n", r.Buyers, r.Logins.Seconds, r.Logins.PerSecond)
	}
	fmt.Fprintf(w, "%d buyers renewed their sessions and opened the page in %.2f s: %.0f a second.\n", r.Buyers, r.Arrival.Seconds, r.Arrival.PerSecond)
	if r.Line != nil {
		fmt.Fprintf(w, "%d buyers joined the line in %.2f s: %.0f a second. The first orders came %.2f s after the start, and the last %.2f s after it.\n",
			r.Buyers, r.Line.JoinSeconds, r.Line.JoinsPerSecond, r.Line.FirstOrderSeconds, r.Line.LastOrderSeconds)
	}
	fmt.Fprintf(w, "%d buyers went for %d units over %d connections in %.2f s: %.0f orders a second.\n",
		r.Buyers, r.Stock, r.Connections, r.Seconds, r.OrdersPerSecond)
	printCounts(w, "Outcome\tBuyers", r.Outcomes)
	printCounts(w, "Retried after\tTimes", r.Retries)

	fmt.Fprintln(w, "\nLatency, ms\tCount\tp50\tp90\tp99\tmax")
	for _, step := range []string{stepLogin, stepRefresh, stepSale, stepViewer, stepPath, stepPurchase, stepResult, stepJoin, stepPlace, stepWhole} {
		if l, ok := r.Latency[step]; ok {
			if step == stepWhole {
				step = "start to answer"
			}
			fmt.Fprintf(w, "%s\t%d\t%.1f\t%.1f\t%.1f\t%.1f\n", step, l.Count, l.P50, l.P90, l.P99, l.Max)
		}
	}

	if r.Balanced {
		fmt.Fprintln(w, "\nThe books balance: the audit passes, and the orders stored are those that buyers were told of.")
	} else {
		fmt.Fprintln(w, "\nThe books do NOT balance:")
	}
	if r.Balanced && r.Line != nil {
		fmt.Fprintln(w, "The draw checks out, and the orders went to its head.")
	}
	for _, difference := range r.Differences {
		fmt.Fprintln(w, " ", difference)
	}
	return w.Flush()
}

func printCounts(w io.Writer, heading string, counts map[string]int) {
	if len(counts) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\n", heading)
	commonestFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, code := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
		fmt.Fprintf(w, "%s\t%d\n", code, counts[code])
	}
}
