package sim

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"syscall"
)

// network joins listeners and dialers by pipes, which unlike sockets let a bubble's time pass.
type network struct{ listeners sync.Map }

// newNetwork also becomes the network of the default transport, which the program's HTTP clients copy. So no request leaves the process.
func newNetwork() *network {
	n := &network{}
	transport := http.DefaultTransport.(*http.Transport)
	// A request on a kept connection is sent again by the transport, and so would depend on which connection it got.
	transport.Proxy, transport.DisableKeepAlives = nil, true
	transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) { return n.dial(address, nil) }
	return n
}

func (n *network) listen(address string) *listener {
	l := &listener{address: endpoint{name: address}, arrivals: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	n.listeners.Store(address, l)
	return l
}

// dial connects to an address. The server finds the task in its end's local address.
func (n *network) dial(address string, t *task) (net.Conn, error) {
	if found, listens := n.listeners.Load(address); listens {
		l := found.(*listener)
		ours, theirs := net.Pipe()
		select {
		case l.arrivals <- serverEnd{theirs, endpoint{address, t}}:
			return ours, nil
		case <-l.closed:
		}
	}
	return nil, fmt.Errorf("dial %s: %w", address, syscall.ECONNREFUSED)
}

type listener struct {
	address  endpoint
	arrivals chan net.Conn
	closed   chan struct{}
	close    func()
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.arrivals:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.close()
	return nil
}

func (l *listener) Addr() net.Addr { return l.address }

type endpoint struct {
	name string
	task *task
}

func (endpoint) Network() string { return "pipe" }

func (e endpoint) String() string { return e.name }

type serverEnd struct {
	net.Conn
	local endpoint
}

func (c serverEnd) LocalAddr() net.Addr { return c.local }

func (serverEnd) RemoteAddr() net.Addr { return endpoint{name: "192.0.2.1:1"} }
