package apptest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
)

// client is one user, or nobody, talking to one instance.
type client struct {
	in    *instance
	token string
	// impatient clients make each call once, whatever the answer.
	impatient bool
}

func (in *instance) anonymous() client      { return client{in: in} }
func (in *instance) as(token string) client { return client{in: in, token: token} }

// at is the same user at another instance.
func (c client) at(in *instance) client {
	c.in = in
	return c
}

// once is the same user without the retry rules.
func (c client) once() client {
	c.impatient = true
	return c
}

type vars = map[string]any

// response is a GraphQL response, from any transport.
type response struct {
	Data   json.RawMessage
	Errors []graphError
}

// graphError is a top-level error.
type graphError struct {
	Message    string
	Extensions struct {
		Code         string
		Field        string
		RetryAfterMs int
	}
}

func (e graphError) Error() string { return e.Extensions.Code + ": " + e.Message }

// errorCode is the code of a top-level error, the text of any other error, and empty for nil.
func errorCode(err error) string {
	if e, ok := errors.AsType[graphError](err); ok {
		return e.Extensions.Code
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

type userError struct {
	Code, Message, Field, Reason string
	RetryAfterMs                 int
}

const userErrorFields = `userErrors { code message field reason retryAfterMs }`

// refusals is the part that every mutation's payload has.
type refusals struct{ UserErrors []userError }

// refusal is the first user error, or the zero value.
func (r refusals) refusal() userError {
	if len(r.UserErrors) == 0 {
		return userError{}
	}
	return r.UserErrors[0]
}

// decode returns the response's first error, or else its only root field.
func decode[T any](r response) (T, error) {
	var value T
	if len(r.Errors) > 0 {
		return value, r.Errors[0]
	}
	var fields map[string]T
	if err := json.Unmarshal(r.Data, &fields); err != nil {
		return value, fmt.Errorf("%w in %s", err, r.Data)
	}
	if len(fields) != 1 {
		return value, fmt.Errorf("want one root field in %s", r.Data)
	}
	for _, field := range fields {
		value = field
	}
	return value, nil
}

// call runs an operation with one root field, and returns that field. It fails
// no test, so any goroutine may use it.
func call[T any](c client, query string, variables vars) (T, error) {
	r, err := c.send(query, variables)
	if err != nil {
		var zero T
		return zero, err
	}
	return decode[T](r)
}

// must is call for an operation that may have no top-level error.
func must[T any](c client, query string, variables vars) T {
	c.in.t.Helper()
	value, err := call[T](c, query, variables)
	require.NoError(c.in.t, err, query)
	return value
}

// send follows the API's retry rules: while the outcome is open, it repeats the
// call unchanged. The rules also allow repeating after INTERNAL, but here that
// would hide a bug.
func (c client) send(query string, variables vars) (response, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		r, err := c.post(ctx, query, variables)
		open, wait := err != nil, pollEvery
		if len(r.Errors) > 0 {
			e := r.Errors[0].Extensions
			open = slices.Contains([]string{"RATE_LIMITED", "BUSY", "UNAVAILABLE"}, e.Code)
			wait = max(wait, time.Duration(e.RetryAfterMs)*time.Millisecond)
		}
		if !open || c.impatient || errors.Is(err, errInstanceGone) {
			return r, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return r, err
		}
	}
}

// errInstanceGone keeps calls away from a port that may be someone else's by now.
var errInstanceGone = errors.New("the instance has exited")

func (c client) post(ctx context.Context, query string, variables vars) (response, error) {
	reply, err := c.request(ctx, "application/json", query, variables)
	if err != nil {
		return response{}, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return response{}, err
	}
	var r response
	if err := json.Unmarshal(body, &r); err != nil {
		return response{}, fmt.Errorf("HTTP %d: %s", reply.StatusCode, body)
	}
	return r, nil
}

func (c client) request(ctx context.Context, accept, query string, variables vars) (*http.Response, error) {
	if c.in.exited() {
		return nil, errInstanceGone
	}
	body, err := json.Marshal(vars{"query": query, "variables": variables})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.in.url+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", accept)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return c.in.http.Do(request)
}
