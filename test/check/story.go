package check

import (
	"cmp"
	"fmt"
	"slices"
)

// storyLength is the most lines in a story.
const storyLength = 20

// Story returns the last things that happened, up to a breach, to what it is about.
func (h *History) Story(b Breach) []string {
	type line struct {
		at   Moment
		text string
	}
	var lines []line
	concerns := func(id string) bool { return id != "" && slices.Contains(b.About, id) }
	for _, c := range h.Calls {
		// Reads and refusals change nothing, and matter only where they show the breach.
		acts := (KnowsRightTo(c.Field) && !c.is(queries...) && !c.is("requestPath") && c.mayHaveActed()) || c.is("deleteAccount")
		if c.Sent <= b.At && slices.ContainsFunc(c.subjects(), concerns) && (acts || c.Answered == b.At) {
			lines = append(lines, line{c.Sent, c.String()})
		}
	}
	for _, feed := range h.Feeds {
		for _, e := range feed {
			if e.At <= b.At && concerns(e.Order) {
				lines = append(lines, line{e.At, e.String()})
			}
		}
	}
	for _, o := range h.Outages {
		if slices.ContainsFunc(lines, func(l line) bool { return o.From-PromisedWithin <= l.at && l.at <= o.To+PromisedWithin }) && o.From <= b.At {
			lines = append(lines, line{o.From, fmt.Sprintf("%s to %s  %s", clock(o.From), clock(o.To), o.Name)})
		}
	}
	slices.SortFunc(lines, func(a, b line) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(b.text, a.text)) })
	var story []string
	for _, l := range lines[max(len(lines)-storyLength, 0):] {
		story = append(story, l.text)
	}
	return story
}
