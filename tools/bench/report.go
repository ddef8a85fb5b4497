package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
)

type report struct {
	Binary      string    `json:"binary,omitempty"`
	Machine     machine   `json:"machine"`
	Connections int       `json:"connections"`
	Results     []result  `json:"scenarios"`
	Verdicts    []verdict `json:"targets"`
	// Beside is the report of another build on the same scenarios, if there is one.
	Beside *report `json:"beside,omitempty"`
}

// result is a scenario's median round by rate: the slower of the middle two, if they are even.
type result struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	Requests int    `json:"requests"`
	sample
	Rounds []sample `json:"rounds"`
}

func (r result) each(figure func(sample) float64) []float64 {
	figures := make([]float64, len(r.Rounds))
	for i, round := range r.Rounds {
		figures[i] = figure(round)
	}
	return figures
}

func newReport(o options, m machine, ran []scenario, samples map[string][]sample) report {
	r := report{Binary: o.Binary, Machine: m, Connections: o.Connections, Verdicts: []verdict{}}
	all := map[string]result{}
	for _, s := range ran {
		rounds := samples[s.name]
		byRate := slices.SortedFunc(slices.Values(rounds), func(a, b sample) int { return cmp.Compare(a.PerSecond, b.PerSecond) })
		median := byRate[(len(rounds)-1)/2]
		all[s.name] = result{Name: s.name, Title: s.title, Requests: median.Latency.Count, sample: median, Rounds: rounds}
		r.Results = append(r.Results, all[s.name])
	}
	for _, s := range ran {
		for _, t := range s.targets {
			if v, known := t.judge(all[s.name], all); known {
				r.Verdicts = append(r.Verdicts, v)
			}
		}
	}
	return r
}

func (r report) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if r.Binary != "" {
		fmt.Fprintf(w, "\nMeasured: %s", r.Binary)
	}
	if r.Beside != nil {
		fmt.Fprintf(w, "\nBeside, in brackets: %s", r.Beside.Binary)
	}
	fmt.Fprintf(w, "\n%s\n%d connections; rounds: %d, of which the median is shown\n\n", r.Machine, r.Connections, len(r.Results[0].Rounds))
	r.printRates(w)
	fmt.Fprintln(w)
	r.printObservations(w)
	r.printVerdicts(w)
	return w.Flush()
}

// both gives a figure of this build, and in brackets that of the build beside it.
func (r report) both(figure func(report) string) string {
	if r.Beside == nil {
		return figure(r)
	}
	return figure(r) + " (" + figure(*r.Beside) + ")"
}

func (r report) printRates(w io.Writer) {
	fmt.Fprintln(w, "Scenario\t\tRequests\tPer second\tRange\tOf bare\tp50 ms\tp99 ms\tPeak MB\tServer µs\tPostgres µs")
	for i, s := range r.Results {
		fmt.Fprintf(w, "%s\t%s", s.Name, s.Title)
		for column := range r.cells(s) {
			fmt.Fprint(w, "\t", r.both(func(r report) string { return r.cells(r.Results[i])[column] }))
		}
		fmt.Fprintln(w)
	}
}

func (r report) cells(s result) []string {
	ofBare, server, postgres := "-", "-", "-"
	if first := r.Results[0]; first.Name == bare.name {
		ofBare = fmt.Sprintf("%.3f", s.PerSecond/first.PerSecond)
	}
	if s.CPU != nil {
		server, postgres = fmt.Sprintf("%.0f", s.CPU.Server), fmt.Sprintf("%.0f", s.CPU.Postgres)
	}
	rates := s.each(func(s sample) float64 { return s.PerSecond })
	return []string{
		fmt.Sprint(s.Requests), fmt.Sprintf("%.0f", s.PerSecond), fmt.Sprintf("%.0f-%.0f", slices.Min(rates), slices.Max(rates)), ofBare,
		fmt.Sprintf("%.1f", s.Latency.P50), fmt.Sprintf("%.1f", s.Latency.P99), fmt.Sprintf("%.0f", s.PeakMB), server, postgres,
	}
}

func (r report) printObservations(w io.Writer) {
	for i, s := range r.Results {
		// A count of 0 may be absent, and so be known from the other build alone.
		counted := slices.Collect(maps.Keys(s.Counts))
		if r.Beside != nil {
			counted = slices.AppendSeq(counted, maps.Keys(r.Beside.Results[i].Counts))
		}
		slices.Sort(counted)
		for _, what := range slices.Compact(counted) {
			fmt.Fprintf(w, "%s: %s %s\n", s.Name, r.both(func(r report) string { return fmt.Sprint(r.Results[i].Counts[what]) }), what)
		}
		for _, what := range slices.Sorted(maps.Keys(s.Figures)) {
			fmt.Fprintf(w, "%s: %s %s\n", s.Name, r.both(func(r report) string { return fmt.Sprintf("%.5g", r.Results[i].Figures[what]) }), what)
		}
		if len(s.MemoryMB) > 0 {
			fmt.Fprintf(w, "%s: resident MB over time %s\n", s.Name, r.both(func(r report) string { return fmt.Sprintf("%.0f", r.Results[i].MemoryMB) }))
		}
	}
}

func (r report) printVerdicts(w io.Writer) {
	if len(r.Verdicts) > 0 {
		fmt.Fprintln(w, "\nScenario\tFigure\tMeasured\tTarget\t")
	}
	for i, v := range r.Verdicts {
		bound, outcome := "at least", "MISSED"
		if v.AtMost {
			bound = "at most"
		}
		if v.Met {
			outcome = "met"
		}
		measured := r.both(func(r report) string { return fmt.Sprintf("%.4g", r.Verdicts[i].Value) })
		fmt.Fprintf(w, "%s\t%s\t%s\t%s %.4g\t%s\n", v.Scenario, v.What, measured, bound, v.Limit, outcome)
	}
}
