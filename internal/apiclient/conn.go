// Package apiclient is the client behind rehearsals and benchmarks. It speaks
// HTTP/1.1 over connections that it keeps, and writes requests that were
// encoded beforehand. net/http's client would spend more CPU on a call than
// the server does, and on a shared machine that hides the server's speed.
package apiclient

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	callTimeout = 20 * time.Second
	maxBodySize = 1 << 20
)

// Conn is one persistent connection, for one goroutine at a time. It dials
// when it is first used, and again after a failure.
type Conn struct {
	endpoint Endpoint
	socket   net.Conn
	reader   *bufio.Reader
	body     bytes.Buffer
	unwatch  func() bool
}

// Response is what came back, whatever its status.
type Response struct {
	Status int
	// Body is valid until the connection's next call.
	Body []byte
	ETag string
}

// Conn returns a connection that has not dialled yet.
func (e Endpoint) Conn() *Conn { return &Conn{endpoint: e} }

// Dial connects unless the connection is already open. The socket lasts no
// longer than ctx, which is how a call in progress is cancelled.
func (c *Conn) Dial(ctx context.Context) error {
	if c.socket != nil {
		return nil
	}
	dialer := &net.Dialer{Timeout: dialTimeout}
	dial := dialer.DialContext
	if c.endpoint.secure {
		dial = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
	socket, err := dial(ctx, "tcp", c.endpoint.address)
	if err != nil {
		return err
	}
	c.socket, c.reader = socket, bufio.NewReader(socket)
	c.unwatch = context.AfterFunc(ctx, func() { socket.Close() })
	return nil
}

// Do sends the request once. After an error, the server may or may not have acted on it.
func (c *Conn) Do(ctx context.Context, request Request) (Response, error) {
	if err := c.Dial(ctx); err != nil {
		return Response{}, err
	}
	response, err := c.exchange(request)
	if err != nil {
		c.Close()
		if ctx.Err() != nil {
			return Response{}, context.Cause(ctx)
		}
	}
	return response, err
}

func (c *Conn) exchange(request Request) (Response, error) {
	if err := c.socket.SetDeadline(time.Now().Add(callTimeout)); err != nil {
		return Response{}, err
	}
	if _, err := c.socket.Write(request); err != nil {
		return Response{}, err
	}
	response, err := http.ReadResponse(c.reader, nil) //nolint:bodyclose // Close would read on past maxBodySize; the socket is the only resource.
	if err != nil {
		return Response{}, err
	}
	c.body.Reset()
	if _, err := c.body.ReadFrom(io.LimitReader(response.Body, maxBodySize+1)); err != nil {
		return Response{}, err
	}
	if c.body.Len() > maxBodySize {
		return Response{}, fmt.Errorf("the response is longer than %d bytes", maxBodySize)
	}
	if response.Close {
		c.Close()
	}
	return Response{Status: response.StatusCode, Body: c.body.Bytes(), ETag: response.Header.Get("Etag")}, nil
}

// Close hangs up. The connection can be used again.
func (c *Conn) Close() {
	if c.socket != nil {
		c.unwatch()
		c.socket.Close()
		c.socket = nil
	}
}
