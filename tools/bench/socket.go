package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"seckill/internal/apiclient"
)

// subscribe opens a visitor's socket with one subscription, whose variable $id is id.
func (s *shop) subscribe(ctx context.Context, visitor int, token, operation, id string) (*websocket.Conn, error) {
	options := &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: http.Header{"X-Forwarded-For": {addressOf(visitor)}}}
	socket, _, err := websocket.Dial(ctx, s.endpoint.String(), options) //nolint:bodyclose // The socket owns it.
	if err != nil {
		return nil, err
	}
	err = wsjson.Write(ctx, socket, apiclient.Variables{"type": "connection_init", "payload": apiclient.Variables{"Authorization": "Bearer " + token}})
	if err == nil {
		err = readUntil(ctx, socket, "connection_ack")
	}
	if err == nil {
		err = wsjson.Write(ctx, socket, apiclient.Variables{
			"type": "subscribe", "id": "1", "payload": apiclient.Variables{"query": operation, "variables": apiclient.Variables{"id": id}},
		})
	}
	if err != nil {
		_ = socket.CloseNow()
	}
	return socket, err
}

// readUntil reads messages until one has the wanted text. A GraphQL error is an error.
func readUntil(ctx context.Context, socket *websocket.Conn, wanted string) error {
	for {
		switch message, err := readMessage(ctx, socket); {
		case err != nil:
			return err
		case bytes.Contains(message, []byte(`"error`)):
			return fmt.Errorf("waiting for %s, a socket got %s", wanted, message)
		case bytes.Contains(message, []byte(wanted)):
			return nil
		}
	}
}

// readMessage returns the next message that is no ping or pong.
func readMessage(ctx context.Context, socket *websocket.Conn) ([]byte, error) {
	for {
		switch _, message, err := socket.Read(ctx); {
		case err != nil:
			return nil, err
		case bytes.Contains(message, []byte(`"ping"`)):
			if err := socket.Write(ctx, websocket.MessageText, []byte(`{"type":"pong"}`)); err != nil {
				return nil, err
			}
		case !bytes.Contains(message, []byte(`"pong"`)):
			return message, nil
		}
	}
}
