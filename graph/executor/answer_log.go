package executor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"seckill/internal/account"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/logs"
	"seckill/internal/platform/metrics"
)

// AnswerLog writes a line for each root field that is answered. A line holds only the schema's
// names, the server's codes and ids that have been parsed, so nothing in it is a caller's text.
type AnswerLog struct {
	// Lines must never wait.
	Lines    slog.Handler
	Accounts *account.Service
	Now      func() time.Time
	// Outcome returns the sale and the code that the value of a root field shows. Either may be empty.
	Outcome func(value any) (sale string, code fault.Code)
}

type answer struct {
	call, sale string
	code       fault.Code
}

// read finds what a response says to each root field. Without any, it is one answer to no call.
func (l *AnswerLog) read(op *graphql.OperationContext, resp *graphql.Response, valueOf func(alias string) any) (answers []answer) {
	var fields []graphql.CollectedField
	if op != nil {
		fields = rootFields(op)
	}
	for _, field := range fields {
		if !strings.HasPrefix(field.Name, "__") {
			sale, code := l.Outcome(valueOf(field.Alias))
			// field.Name is a slice of the document, which a prepared answer must not keep alive.
			answers = append(answers, answer{
				call: field.Definition.Name, sale: cmp.Or(sale, saleNamedBy(field.Field, op.Variables)),
				code: cmp.Or(errorOf(resp, field.Alias), code, metrics.OK),
			})
		}
	}
	if len(answers) == 0 && len(resp.Errors) > 0 {
		return []answer{{code: codeOf(resp.Errors[0])}}
	}
	return answers
}

// errorOf returns the code of an error in a root field, or of one that left the response without data.
func errorOf(resp *graphql.Response, alias string) fault.Code {
	for _, err := range resp.Errors {
		if len(err.Path) > 0 && err.Path[0] == ast.PathName(alias) {
			return codeOf(err)
		}
	}
	if len(resp.Errors) > 0 && (len(resp.Data) == 0 || string(resp.Data) == "null") {
		return codeOf(resp.Errors[0])
	}
	return ""
}

func codeOf(err *gqlerror.Error) fault.Code { return fault.Code(fmt.Sprint(err.Extensions["code"])) }

// saleNamedBy reads the arguments itself, as a call that is refused whole never has them decoded.
func saleNamedBy(field *ast.Field, variables map[string]any) string {
	for _, argument := range field.Arguments {
		value, _ := argument.Value.Value(variables)
		if input, ok := value.(map[string]any); ok {
			value = input["saleId"]
		} else if argument.Name != "saleId" && (argument.Name != "id" || field.Definition.Type.Name() != "Sale") {
			continue
		}
		text, _ := value.(string)
		if id, err := uuid.Parse(text); err == nil {
			return id.String()
		}
	}
	return ""
}

// write leaves out an OK to someone without a token, which is evidence about nobody.
func (l *AnswerLog) write(ctx context.Context, from credentials, answers []answer) {
	buyer, auth := l.identify(from.token)
	for _, a := range answers {
		if from.token == "" && a.code == metrics.OK {
			continue
		}
		line := slog.NewRecord(l.Now(), slog.LevelInfo, "answer", 0)
		line.AddAttrs(logs.Request(from.request), slog.String("buyer", buyer), slog.String("sale", a.sale),
			slog.String("call", a.call), slog.String("code", string(a.code)))
		if auth != "" {
			line.AddAttrs(slog.String("auth", auth))
		}
		_ = l.Lines.Handle(ctx, line)
	}
}

// identify returns whose token it is, and what is wrong with it if anything is.
func (l *AnswerLog) identify(token string) (buyer, auth string) {
	if token == "" {
		return "", "none"
	}
	switch user, expired := l.Accounts.IssuedTo(token); {
	case user == uuid.Nil:
		return "", "unknown"
	case expired:
		return user.String(), "expired"
	default:
		return user.String(), ""
	}
}
