package playground_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/graph/playground"
)

func loadWalkthrough(t *testing.T) *ast.QueryDocument {
	t.Helper()
	paths, err := filepath.Glob("../../schema/*.graphqls")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no schema files: %v", err)
	}
	var sources []*ast.Source
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, &ast.Source{Name: path, Input: string(text)})
	}
	schema, err := gqlparser.LoadSchema(sources...)
	if err != nil {
		t.Fatal(err)
	}
	doc, errs := gqlparser.LoadQueryWithRules(schema, playground.Walkthrough, nil)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return doc
}

func servePage(t *testing.T) string {
	t.Helper()
	recorder := httptest.NewRecorder()
	playground.Handler().ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/playground", nil))
	if got := recorder.Header().Get("Content-Type"); recorder.Code != http.StatusOK || !strings.HasPrefix(got, "text/html") {
		t.Fatalf("status %d, content type %q", recorder.Code, got)
	}
	return recorder.Body.String()
}

func TestWalkthroughFitsTheSchemaAndLeadsFromLoginToACancelledOrder(t *testing.T) {
	var fields []string
	for _, operation := range loadWalkthrough(t).Operations {
		fields = append(fields, operation.SelectionSet[0].(*ast.Field).Name)
	}
	want := []string{"login", "sales", "requestPath", "purchase", "orderResult", "myOrders", "cancelOrder", "register"}
	if !slices.Equal(fields, want) {
		t.Errorf("the steps call %v, want %v", fields, want)
	}
}

func TestPageFillsInEveryVariableOfTheWalkthrough(t *testing.T) {
	_, script, _ := strings.Cut(servePage(t), "fillIn(editors.variableEditor, {")
	for _, operation := range loadWalkthrough(t).Operations {
		for _, variable := range operation.VariableDefinitions {
			if !strings.Contains(script, " "+variable.Variable+": ") {
				t.Errorf("nothing fills in $%s for %s", variable.Variable, operation.Name)
			}
		}
	}
}

func TestPageHoldsTheWalkthroughUnchanged(t *testing.T) {
	if !strings.Contains(html.UnescapeString(servePage(t)), playground.Walkthrough) {
		t.Error("the walkthrough is missing or altered")
	}
}

func TestEverythingFromTheCDNIsPinnedByVersionAndHash(t *testing.T) {
	tags := regexp.MustCompile(`<(script|link)[^>]*https://[^>]*>`).FindAllString(servePage(t), -1)
	if len(tags) == 0 {
		t.Fatal("found no tag that loads from a CDN")
	}
	pinned := regexp.MustCompile(`@\d+\.\d+\.\d+/[^>]*integrity="sha256-`)
	for _, tag := range tags {
		if !pinned.MatchString(tag) {
			t.Errorf("not pinned: %s", tag)
		}
	}
}
