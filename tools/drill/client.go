package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"seckill/internal/apiclient"
	"seckill/internal/platform/fault"
	"seckill/test/check"
)

const (
	// callTimeout outlasts every wait that seckill allows itself while its database is up.
	callTimeout = 8 * time.Second
	retryAfter  = 100 * time.Millisecond
	// patience outlasts any run of outages.
	patience = time.Minute
)

type (
	call      = check.Call
	variables = apiclient.Variables
)

// reply is an answer, with the call as the history has it.
type reply struct {
	answer
	call
	retryAfter time.Duration
}

// send tries c.Instance once, and notes the call. Each account has one session, which goes by the account's id.
func (d *drill) send(ctx context.Context, c call, operation string, given variables) reply {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var r reply
	c.Session, c.Sent = c.Caller, d.notes.now()
	if response, answered := d.post(ctx, c, operation, given); answered {
		var err error
		if r.answer, err = decode(operation, response); err == nil {
			d.notes.note(&c, r.answer)
		} else if told := fault.As(err); told != nil {
			c.Code, r.retryAfter = string(told.Code), told.RetryAfter
		} else {
			c.Code = fmt.Sprintf("unreadable: %v", err)
		}
	} else {
		c.Code = check.NoAnswer
	}
	c.Answered = d.notes.now()
	d.notes.write(func(h *check.History) { h.Calls = append(h.Calls, c) })
	r.call = c
	return r
}

func (d *drill) post(ctx context.Context, c call, operation string, given variables) (_ apiclient.Response, answered bool) {
	endpoint := d.servers.instances[c.Instance].endpoint.Load()
	if endpoint == nil {
		return apiclient.Response{}, false
	}
	encode := endpoint.Request
	if strings.HasPrefix(operation, "subscription") {
		encode = endpoint.Subscribe
	}
	conn := endpoint.Conn()
	defer conn.Close()
	response, err := conn.Do(ctx, encode(d.tokens[c.Caller], operation, given))
	return apiclient.LastEvent(response), err == nil
}

func decode(operation string, response apiclient.Response) (got answer, _ error) {
	if !strings.HasPrefix(operation, "mutation") {
		return apiclient.Decode[answer](response)
	}
	payloads, err := apiclient.Decode[map[string]answer](response)
	for _, only := range payloads {
		got = only
	}
	return got, err
}

// ask repeats a call on any instance until it is decided, as the API asks of clients.
func (d *drill) ask(ctx context.Context, c call, operation string, given variables) reply {
	for giveUp := time.Now().Add(patience); ; {
		c.Instance = rand.IntN(instanceCount)
		told := d.send(ctx, c, operation, given)
		wait := retryAfter
		if told.Code == string(fault.Busy) {
			wait = max(wait, told.retryAfter)
		}
		if !told.Undecided() || time.Now().After(giveUp) || !pause(ctx, wait) {
			return told
		}
	}
}

// orNull leaves out the variant of a sale that has none.
func orNull(id string) any {
	if id == "" {
		return nil
	}
	return id
}
