package executor

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/logs"
)

const (
	slowCall = 2 * time.Second
	// maxLinesASecond keeps an outage under a crowd from filling the disk with the log.
	maxLinesASecond = 100
)

// callLog writes one line for each call that has failed or was slow. A refusal gets none.
type callLog struct {
	log *slog.Logger

	mu sync.Mutex
	// lines counts those of this second, and leftOut those that were not written since the last that was.
	second         int64
	lines, leftOut int
}

func (l *callLog) watch(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	began := time.Now()
	response := next(ctx)
	if response == nil {
		return nil
	}
	took := time.Since(began)
	for _, err := range response.Errors {
		// A caller who has hung up makes what they waited for fail, through no fault of the server's.
		if code := err.Extensions["code"]; code == fault.Internal || (code == fault.Unavailable && ctx.Err() == nil) {
			l.write(ctx, slog.LevelError, "a call failed", "code", code, "error", err.Err)
			return response
		}
	}
	if op := graphql.GetOperationContext(ctx).Operation; took >= slowCall && len(response.Errors) == 0 && op.Operation != ast.Subscription {
		l.write(ctx, slog.LevelWarn, "a call was slow", "took", took.Round(time.Millisecond))
	}
	return response
}

func (l *callLog) write(ctx context.Context, level slog.Level, message string, details ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := time.Now().Unix(); now != l.second {
		l.second, l.lines = now, 0
	}
	if l.lines++; l.lines > maxLinesASecond {
		l.leftOut++
		return
	}
	// The fields' names are the schema's. The operation's own name and aliases are the caller's text.
	var fields []string
	if op := graphql.GetOperationContext(ctx); op.Operation != nil {
		for _, field := range rootFields(op) {
			fields = append(fields, field.Name)
		}
	}
	details = append([]any{logs.Request(credentialsOf(ctx).request), "fields", strings.Join(fields, ",")}, details...)
	if l.leftOut > 0 {
		details, l.leftOut = append(details, "lines_left_out", l.leftOut), 0
	}
	l.log.Log(ctx, level, message, details...)
}
