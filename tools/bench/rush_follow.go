package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"seckill/internal/apiclient"
)

const (
	pingEvery = 10 * time.Second
	// tokenExpired is the status with which the server closes a socket whose token has run out.
	tokenExpired = 4403
)

// duePoll is a page's next poll. All have one interval, so a queue keeps them in order.
type duePoll struct {
	visitor int
	at      time.Time
	// etag is that of the last answer, which a browser sends back.
	etag string
}

// subscriber is a visitor with a socket.
type subscriber struct {
	hangUp context.CancelFunc
	// heardAt is when the socket told of the sell-out. It may be read once nobody is unaware.
	heardAt time.Time
}

// subscriberOf returns nil for a visitor without a socket. Those who have one are spread evenly over the crowd.
func (a *audience) subscriberOf(visitor int) *subscriber {
	if stride := len(a.pages) / len(a.subscribers); visitor%stride == 0 && visitor/stride < len(a.subscribers) {
		return &a.subscribers[visitor/stride]
	}
	return nil
}

// follow has a page keep up with the sale. It polls even beside a socket, as the storefront's does.
func (a *audience) follow(ctx context.Context, visitor int) error {
	a.duePolls <- duePoll{visitor: visitor, at: time.Now().Add(a.env.options.Poll)}
	own := a.subscriberOf(visitor)
	if own == nil {
		return nil
	}
	token, shown := a.pages[visitor].token, make(chan struct{})
	a.unaware.Add(1)
	a.spawn(func(ctx context.Context) error {
		ctx, own.hangUp = context.WithCancel(ctx)
		defer own.hangUp()
		aware := sync.OnceFunc(func() { a.unaware.Add(-1) })
		defer aware()
		firstShown := sync.OnceFunc(func() { close(shown) })
		err := a.listen(ctx, visitor, token, func(sale apiclient.Sale) {
			a.show(visitor, sale)
			if firstShown(); sale.Status == noneLeft && own.heardAt.IsZero() {
				own.heardAt = time.Now()
				aware()
			}
		})
		if ctx.Err() != nil {
			return nil
		}
		return fmt.Errorf("the socket of visitor %d: %w", visitor, err)
	})
	select {
	case <-shown:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(patience):
		return fmt.Errorf("the socket of visitor %d told nothing for %v", visitor, patience)
	}
}

// leave has a page stop following the sale.
func (a *audience) leave(visitor int) {
	a.pages[visitor].left.Store(true)
	if own := a.subscriberOf(visitor); own != nil {
		own.hangUp()
	}
}

func (a *audience) show(visitor int, sale apiclient.Sale) {
	if sale.Variants[visitor%sizes].Remaining == 0 {
		a.pages[visitor].soldOutAt.CompareAndSwap(0, time.Now().UnixNano())
	}
}

// poll sends the pages' polls on one shared connection, each when it is due or as soon afterwards as it can.
func (a *audience) poll(ctx context.Context) error {
	conn := a.endpoint.Conn()
	defer conn.Close()
	for {
		var due duePoll
		select {
		case <-ctx.Done():
			return nil
		case due = <-a.duePolls:
		}
		if err := sleep(ctx, time.Until(due.at)); err != nil {
			return err
		}
		if a.pages[due.visitor].left.Load() {
			continue
		}
		a.polls.Add(1)
		a.pollDelay.Add(time.Since(due.at).Microseconds())
		request := a.saleState
		if due.etag != "" {
			request = request.With("If-None-Match", due.etag)
		}
		response, err := a.tab(conn, due.visitor).send(ctx, request, usualTries)
		if err != nil {
			return err
		}
		if response.Status != http.StatusNotModified || due.etag == "" {
			sale, err := a.readSale(response)
			if err != nil {
				return fmt.Errorf("the poll of visitor %d: %w", due.visitor, err)
			}
			a.show(due.visitor, sale)
			due.etag = response.ETag
		}
		due.at = time.Now().Add(a.env.options.Poll)
		a.duePolls <- due
	}
}

// listen passes on each state of the sale that a socket tells of, until it fails or ctx ends.
func (a *audience) listen(ctx context.Context, visitor int, token string, show func(apiclient.Sale)) error {
	for {
		err := a.listenWith(ctx, visitor, token, show)
		if websocket.CloseStatus(err) != tokenExpired {
			return err
		}
		renewing := tab{audience: a, conn: a.endpoint.Conn(), visitor: visitor, token: &token}
		err = renewing.renew(ctx)
		if renewing.conn.Close(); err != nil {
			return err
		}
	}
}

func (a *audience) listenWith(ctx context.Context, visitor int, token string, show func(apiclient.Sale)) error {
	socket, err := a.subscribe(ctx, visitor, token, apiclient.SaleStatusDocument, a.saleID)
	if err != nil {
		return err
	}
	var pinging sync.WaitGroup
	defer pinging.Wait()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	pinging.Go(func() {
		for sleep(ctx, pingEvery) == nil {
			_ = socket.Write(ctx, websocket.MessageText, []byte(`{"type":"ping"}`)) // The reader reports a broken socket.
		}
		_ = socket.CloseNow()
	})
	for {
		message, err := readMessage(context.WithoutCancel(ctx), socket)
		if err != nil {
			return err
		}
		sale, err := a.readEvent(apiclient.Response{Status: http.StatusOK, Body: message})
		if err != nil {
			return err
		}
		show(sale)
	}
}

// awaitSubscribers returns how long after the sell-out the last socket told of it.
func (a *audience) awaitSubscribers(ctx context.Context) (longest time.Duration, err error) {
	err = waitFor(ctx, "every socket to tell of the sell-out", func() (bool, error) { return a.unaware.Load() == 0, nil })
	for i := 0; i < len(a.subscribers) && err == nil; i++ {
		if heardAt := a.subscribers[i].heardAt; !heardAt.IsZero() {
			longest = max(longest, heardAt.Sub(*a.soldOutAt.Load()))
		}
	}
	return longest, err
}

func (a *audience) checkSale(response apiclient.Response) (apiclient.Sale, error) {
	sale, err := apiclient.ReadSale(response)
	if err != nil {
		return sale, err
	}
	return sale, a.checkState(sale)
}

func (a *audience) checkEvent(message apiclient.Response) (apiclient.Sale, error) {
	var event struct {
		Type    string
		Payload struct {
			Data   struct{ SaleStatus apiclient.Sale }
			Errors []struct{}
		}
	}
	if err := json.Unmarshal(message.Body, &event); err != nil || event.Type != "next" || len(event.Payload.Errors) > 0 {
		return apiclient.Sale{}, fmt.Errorf("the sale's state should have come, but this did: %.300s", message.Body)
	}
	return event.Payload.Data.SaleStatus, a.checkState(event.Payload.Data.SaleStatus)
}

func (a *audience) checkState(sale apiclient.Sale) error {
	switch {
	case sale.Status == upcoming && sale.Sold == 0, sale.Status == open && sale.Remaining > 0:
	case sale.Status == noneLeft && sale.Remaining == 0 && !sale.SoldOutAt.IsZero():
		a.soldOutAt.Store(&sale.SoldOutAt)
	default:
		return fmt.Errorf("the sale's status does not fit its counts: %+v", sale)
	}
	return a.checkSizes(sale, a.units)
}
