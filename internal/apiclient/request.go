package apiclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
)

// Endpoint is where a server answers GraphQL.
type Endpoint struct {
	url     *url.URL
	address string
	secure  bool
}

// Origin is the endpoint's URL without its path.
func (e Endpoint) Origin() string { return e.url.Scheme + "://" + e.url.Host }

// ParseEndpoint reads an http or https URL. One without a path means /graphql.
func ParseEndpoint(raw string) (Endpoint, error) {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return Endpoint{}, fmt.Errorf("%q is not a URL like http://127.0.0.1:8080/graphql", raw)
	}
	if parsed.Path == "" || parsed.Path == "/" {
		parsed.Path = "/graphql"
	}
	secure, port := parsed.Scheme == "https", "80"
	if secure {
		port = "443"
	}
	return Endpoint{
		url:     parsed,
		address: net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), port)),
		secure:  secure,
	}, nil
}

func (e Endpoint) String() string { return e.url.Redacted() }

// Request is a whole HTTP request, as it goes over the wire.
type Request []byte

// Variables are the variables of an operation.
type Variables = map[string]any

// Request encodes an operation. An empty token sends no Authorization header.
// It panics on variables that JSON cannot express, which only a bug supplies.
func (e Endpoint) Request(token, operation string, variables Variables) Request {
	return e.request("application/json", token, operation, variables)
}

// Subscribe is Request for a subscription, whose response is a stream of events.
func (e Endpoint) Subscribe(token, operation string, variables Variables) Request {
	return e.request("text/event-stream", token, operation, variables)
}

// Get encodes a public query as a browser sends it: by GET, and without a token. It panics as Request does.
func (e Endpoint) Get(operation string, variables Variables) Request {
	encoded, err := json.Marshal(variables)
	if err != nil {
		panic(err)
	}
	target, query := *e.url, e.url.Query()
	query.Set("query", operation)
	query.Set("variables", string(encoded))
	target.RawQuery = query.Encode()
	return e.Visit(target.RequestURI())
}

// Visit encodes a GET of a page of the endpoint's server.
func (e Endpoint) Visit(path string) Request {
	return Request("GET " + path + " HTTP/1.1\r\nHost: " + e.url.Host + "\r\nAccept: */*\r\n\r\n")
}

// With returns a copy of the request with a further header.
func (r Request) With(name, value string) Request {
	at := bytes.IndexByte(r, '\n') + 1
	with := append(make(Request, 0, len(r)+len(name)+len(value)+len(": \r\n")), r[:at]...)
	with = append(append(append(with, name...), ": "...), value...)
	return append(append(with, "\r\n"...), r[at:]...)
}

// As returns a copy of a request that has no token, with one.
func (r Request) As(token string) Request { return r.With("Authorization", "Bearer "+token) }

// Submit encodes a press of the button of an empty form, on another page of the endpoint's server.
func (e Endpoint) Submit(path string) Request {
	return Request("POST " + path + " HTTP/1.1\r\nHost: " + e.url.Host + "\r\nContent-Length: 0\r\n\r\n")
}

func (e Endpoint) request(accept, token, operation string, variables Variables) Request {
	body, err := json.Marshal(struct {
		Query     string    `json:"query"`
		Variables Variables `json:"variables,omitempty"`
	}{operation, variables})
	if err != nil {
		panic(err)
	}
	request := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\n", e.url.RequestURI(), e.url.Host)
	if token != "" {
		request = fmt.Appendf(request, "Authorization: Bearer %s\r\n", token)
	}
	return fmt.Appendf(request, "Accept: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", accept, len(body), body)
}
