package sim

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"seckill/test/check"
)

// Report is what became of a seed.
type Report struct {
	// Breaches has the first breach that each check found, with its story.
	Breaches []string
	// Story has every call of the day, and Digest stands for the whole history, with its ids.
	Story  []string
	Digest string
	// Succeeded counts the calls that did, by field.
	Succeeded map[string]int
	// Happened has the kinds of event, the causes of refunds and the statuses of disputes that the day ended with,
	// the reasons of its refusals, and what its lines went through.
	Happened []string
}

func (d *day) report() Report {
	breaches := check.Check(&d.history)
	encoded, err := json.Marshal(d.history)
	d.must(err)
	report, named := Report{Digest: fmt.Sprintf("%x", sha256.Sum256(encoded)), Succeeded: map[string]int{}}, d.names.replacer()
	for _, c := range d.history.Calls {
		if report.Story = append(report.Story, named.Replace(c.String())); c.Succeeded() {
			report.Succeeded[cmp.Or(c.Via, c.Field)]++
		}
	}
	report.Happened = d.happened()
	told := map[int]bool{}
	for _, b := range breaches {
		if !told[b.Check] {
			told[b.Check] = true
			report.Breaches = append(report.Breaches, named.Replace(strings.Join(append([]string{b.String()}, d.history.Story(b)...), "\n    ")))
		}
	}
	return report
}

func (d *day) happened() (all []string) {
	for _, o := range d.history.Orders {
		for _, e := range o.History {
			if all = append(all, e.Kind); e.Kind == "HELD" {
				all = append(all, "HELD for "+e.Note)
			}
		}
		for _, p := range o.Payments {
			all = append(all, p.Dispute)
			for _, r := range p.Refunds {
				all = append(all, r.Cause)
			}
		}
	}
	for _, c := range d.history.Calls {
		all = append(all, c.Reason)
		for _, s := range c.Sales {
			for what, happened := range map[string]bool{
				"drawn by a beacon": s.Draw.Beacon.Signature != "", "an overdue round": s.Draw.Beacon.Overdue, "a late list": s.Draw.Beacon.Late,
				"a bar after the draw": s.Draw.DisqualifiedAfterDraw > 0,
			} {
				if happened {
					all = append(all, what)
				}
			}
		}
		if slices.ContainsFunc(c.Places, func(p check.Place) bool { return p.SoldOut }) {
			all = append(all, "a place that is sold out")
		}
	}
	for _, hook := range d.history.Webhooks {
		for _, e := range hook.Heard {
			all = append(all, "a sale's "+e.Kind)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// names gives ids short names for the story, such as order3.
type names struct {
	counts map[string]int
	byID   map[string]string
}

func newNames() names { return names{map[string]int{}, map[string]string{}} }

// next returns a name that nothing has had.
func (n names) next(kind string) string {
	n.counts[kind]++
	return fmt.Sprint(kind, n.counts[kind])
}

// of names an id unless it has a name, and returns the id.
func (n names) of(kind, id string) string {
	if n.byID[id] == "" {
		n.byID[id] = n.next(kind)
	}
	return id
}

func (n names) replacer() *strings.Replacer {
	var pairs []string
	for id, name := range n.byID {
		pairs = append(pairs, id, name)
	}
	return strings.NewReplacer(pairs...)
}
