package graph

import (
	"strings"

	"github.com/vektah/gqlparser/v2/formatter"

	"seckill/graph/generated"
)

// SDL returns the schema as one document, with its types in alphabetical order.
func SDL() string {
	var sdl strings.Builder
	formatter.NewFormatter(&sdl, formatter.WithIndent("  ")).FormatSchema(generated.NewExecutableSchema(generated.Config{}).Schema())
	return sdl.String()
}
