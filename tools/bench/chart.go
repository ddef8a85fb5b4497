package main

import (
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
)

// charted are the steps of a sale. Each goes as fast as it can, so their rates can be compared.
var charted = []string{"bare", "renew", "look", "page", "arrival", "sold-out", "orders", "buy", "pay", "cancel", "journey"}

// writeChart draws the report's rates as bars in an SVG file.
func (r report) writeChart(path string) error {
	const width, labels, bars, row, top = 800, 300, 400, 30, 44
	var results []result
	var fastest float64
	for _, s := range r.Results {
		if slices.Contains(charted, s.Name) {
			results, fastest = append(results, s), max(fastest, s.PerSecond)
		}
	}

	var svg strings.Builder
	height := top + row*len(results) + row
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">The steps of a sale, each as a number a second</text>
`, width, height)
	for i, s := range results {
		y, length := top+row*i, bars*s.PerSecond/fastest
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.1f" height="18" fill="#c8402f"/><text x="%.1f" y="%d">%.0f</text>`+"\n",
			labels-10, y+14, html.EscapeString(s.Title), labels, y, length, labels+length+6, y+14, s.PerSecond)
	}
	fmt.Fprintf(&svg, `<text x="12" y="%d" font-size="11" fill="#59636e">%s</text>`+"\n</svg>\n", height-10, html.EscapeString(r.Machine.String()))
	return os.WriteFile(path, []byte(svg.String()), 0o644)
}
