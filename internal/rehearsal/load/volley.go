package load

import (
	"bytes"
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Volley is the record of a list of requests, each sent once.
type Volley struct {
	Start     time.Time
	Elapsed   time.Duration
	Responses []Response
	Latencies []time.Duration
}

// Fire sends the requests as fast as they are answered, one at a time on
// each connection. Dialling comes before the clock starts, and the responses
// are only kept: reading them is left for after it has stopped.
func (e Endpoint) Fire(ctx context.Context, connections int, requests []Request) (Volley, error) {
	group, ctx := errgroup.WithContext(ctx)
	conns := make([]*Conn, min(connections, len(requests)))
	for i := range conns {
		conns[i] = e.Conn()
		defer conns[i].Close()
		if err := conns[i].Dial(ctx); err != nil {
			return Volley{}, err
		}
	}

	volley := Volley{Responses: make([]Response, len(requests)), Latencies: make([]time.Duration, len(requests))}
	volley.Start = time.Now()
	var taken atomic.Int64
	for _, conn := range conns {
		group.Go(func() error {
			for {
				i := int(taken.Add(1)) - 1
				if i >= len(requests) {
					return nil
				}
				sent := time.Now()
				response, err := conn.Do(ctx, requests[i])
				if err != nil {
					return err
				}
				volley.Latencies[i] = time.Since(sent)
				volley.Responses[i] = Response{Status: response.Status, Body: bytes.Clone(response.Body)}
			}
		})
	}
	err := group.Wait()
	volley.Elapsed = time.Since(volley.Start)
	return volley, err
}
