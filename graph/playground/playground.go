// Package playground serves GraphiQL, opened on a walkthrough that leads from
// logging in to an order. GraphiQL and React come from a CDN, pinned by version
// and hash, so the page needs the internet and the binary stays small.
package playground

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
)

// Walkthrough is the GraphQL document with which the page opens.
//
//go:embed walkthrough.graphql
var Walkthrough string

var (
	//go:embed playground.html
	pageTemplate string
	//go:embed playground.js
	script string
)

// Handler serves the page, which talks to /graphql on the same host. The page
// is one response, so it can be mounted at any path.
func Handler() http.Handler {
	var page bytes.Buffer
	err := template.Must(template.New("playground").Parse(pageTemplate)).Execute(&page, map[string]any{
		"Walkthrough": Walkthrough,
		"Script":      template.JS(script), //nolint:gosec // An embedded file, never input.
	})
	if err != nil {
		panic(err) // All three parts are embedded, so no setting or request can cause this.
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		headers := w.Header()
		headers.Set("Content-Type", "text/html; charset=utf-8")
		headers.Set("Cache-Control", "no-cache")
		// The page holds a token and runs mutations at a click, so no other site may frame it.
		headers.Set("Content-Security-Policy", "frame-ancestors 'none'")
		_, _ = w.Write(page.Bytes())
	})
}
