package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

type object = map[string]any

// seckill calls the API with the merchant's key.
type seckill struct{ url, key string }

// failure is a top-level error: the call was not considered.
type failure struct {
	Message    string
	Extensions struct{ Code string }
}

func (f failure) Error() string { return f.Extensions.Code + ": " + f.Message }

// refusal is a considered "no", which repeating the call will not change.
type refusal struct{ Code, Message string }

func (s seckill) query(ctx context.Context, operation string, variables object, data any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := json.Marshal(object{"query": operation, "variables": variables})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+s.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	var answer struct {
		Data   json.RawMessage
		Errors []failure
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxBody)).Decode(&answer); err != nil {
		return fmt.Errorf("%s: %w", response.Status, err)
	}
	if len(answer.Errors) > 0 {
		return answer.Errors[0]
	}
	return json.Unmarshal(answer.Data, data)
}

// mutate runs a mutation whose field has the alias result.
func (s seckill) mutate(ctx context.Context, operation string, variables object) (*refusal, error) {
	var data struct {
		Result struct{ UserErrors []refusal }
	}
	if err := s.query(ctx, operation, variables, &data); err != nil || len(data.Result.UserErrors) == 0 {
		return nil, err
	}
	return &data.Result.UserErrors[0], nil
}
