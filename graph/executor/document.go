package executor

import (
	"context"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/core"

	"seckill/internal/platform/cache"
	"seckill/internal/platform/fault"
)

const (
	maxCachedBytes = 32 << 20
	// parsedTokenBytes is a little more than a token takes in a syntax tree.
	parsedTokenBytes = 256
	maxRequestErrors = 10
)

var (
	errNoOperation      = fault.New(fault.BadUserInput, "The document has no operation.")
	errUnknownOperation = fault.New(fault.BadUserInput, "operationName must name one of the document's operations.")
	errDefer            = fault.New(fault.BadUserInput, "@defer is not supported. Ask for those fields in a second query.")
)

// document is a query text that is valid and has an acceptable shape.
type document struct {
	parsed *ast.QueryDocument
	bytes  int
	// affordable says that no variables can take it past maxCost, which spares pricing each call.
	affordable bool
	// conditions are the variables that @skip and @include read.
	conditions []string
	// defers says that it has the directive which gqlgen adds to every schema, and whose later parts have no place in a single response.
	defers bool
}

func newDocumentCache() documentCache {
	return documentCache{otter.Must(&otter.Options[string, document]{
		MaximumWeight: maxCachedBytes,
		Weigher:       func(_ string, d document) uint32 { return uint32(d.bytes) },
		Executor:      func(upkeep func()) { upkeep() },
		Logger:        &otter.NoopLogger{},
	})}
}

// CreateOperationContext reads documents itself, because gqlgen has no hook between parsing and validation.
func (e *Executor) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	doc, cached := e.documents.byText.GetIfPresent(params.Query)
	if !cached {
		// The text may be a slice of a whole request, which the cache would keep alive.
		query := strings.Clone(params.Query)
		var errs gqlerror.List
		if doc, errs = e.read(query); errs != nil {
			return &graphql.OperationContext{Doc: doc.parsed}, errs
		}
		e.documents.byText.Set(query, doc)
	}
	plainNumbers(params.Variables)
	op, errs := e.Executor.CreateOperationContext(ctx, params)
	op.ResolverMiddleware = e.aroundFields
	switch {
	case op.Operation == nil:
		return op, refuse(errUnknownOperation)
	case errs != nil:
		return op, errs
	case !doc.affordable && !(pricing{variables: op.Variables}).affords(op.Operation):
		return op, refuse(errTooCostly)
	}
	// A variable with a default may stand where null may not, and gqlgen panics on a null condition.
	for _, name := range doc.conditions {
		if value, given := op.Variables[name]; given && value == nil {
			return op, refuse(unreadable(ast.Path{ast.PathName(name)}, "cannot be null"))
		}
	}
	return op, nil
}

func (e *Executor) read(query string) (document, gqlerror.List) {
	source := &ast.Source{Input: query}
	tokens, err := countTokens(source)
	if err != nil {
		return document{}, refuse(err)
	}
	parsed, err := parser.ParseQuery(source)
	if err != nil {
		return document{}, refuse(syntaxError(err))
	}
	if len(parsed.Operations) == 0 {
		return document{}, refuse(errNoOperation)
	}
	if excess := checkShape(parsed); excess != nil {
		return document{}, refuse(excess)
	}
	// The text counts twice, as the tree holds a copy of every string with an escape in it.
	doc := document{parsed: parsed, bytes: 2*len(query) + tokens*parsedTokenBytes, affordable: true}
	checks := redactedRules()
	checks.AddRule("Directives", doc.noteDirectives)
	if errs := validator.ValidateWithRules(e.schema, parsed, checks); len(errs) > 0 {
		return doc, errs[:min(len(errs), maxRequestErrors)]
	}
	if doc.defers {
		return doc, refuse(errDefer)
	}
	for _, operation := range parsed.Operations {
		doc.affordable = doc.affordable && pricing{worstCase: true}.affords(operation)
	}
	return doc, nil
}

func (d *document) noteDirectives(observers *core.Events, _ core.AddErrFunc) {
	observers.OnDirective(func(_ *core.Walker, directive *ast.Directive) {
		d.defers = d.defers || directive.Name == "defer"
		condition := directive.Arguments.ForName("if")
		if condition != nil && condition.Value.Kind == ast.Variable && !slices.Contains(d.conditions, condition.Value.Raw) {
			d.conditions = append(d.conditions, condition.Value.Raw)
		}
	})
}

func refuse(reason error) gqlerror.List { return gqlerror.List{gqlerror.WrapIfUnwrapped(reason)} }

// documentCache lends gqlgen the documents that Executor has read.
type documentCache struct {
	byText cache.Cache[string, document]
}

func (c documentCache) Get(_ context.Context, query string) (*ast.QueryDocument, bool) {
	entry, found := c.byText.GetEntryQuietly(query)
	return entry.Value.parsed, found
}

// Add is called only for a document that has just been evicted.
func (documentCache) Add(context.Context, string, *ast.QueryDocument) {}
