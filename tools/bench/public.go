package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"seckill/internal/apiclient"
	"seckill/tools/bench/load"
)

const (
	sizes = 9
	// maxRemembered is more than the versions that a sale goes through in any scenario.
	maxRemembered = 10_000
)

var storefrontShop = shopOptions{redis: true, profileTimed: true, variants: sizes}

// readOnce returns a reader that remembers the answers that it has accepted. A crowd
// gets the same bytes over and over, which would take too long to parse and too much room to keep.
func readOnce[T any](read func(apiclient.Response) (T, error)) func(apiclient.Response) (T, error) {
	var mu sync.RWMutex
	accepted := map[string]T{}
	return func(response apiclient.Response) (T, error) {
		mu.RLock()
		value, known := accepted[string(response.Body)]
		mu.RUnlock()
		if known && response.Status == http.StatusOK {
			return value, nil
		}
		value, err := read(response)
		mu.Lock()
		defer mu.Unlock()
		if err == nil && len(accepted) < maxRemembered {
			accepted[string(response.Body)] = value
		}
		return value, err
	}
}

// askPublicly returns the call that sends a public query for a visitor, and checks the answer at once.
func askPublicly[T any](request apiclient.Request, read func(apiclient.Response) (T, error)) load.Call {
	read = readOnce(read)
	return func(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
		response, err := conn.Do(ctx, from(i, request))
		if err == nil {
			if _, err = read(response); err != nil {
				err = fmt.Errorf("visitor %d: %w", i, err)
			}
		}
		return apiclient.Response{}, err
	}
}

// checkSizes fails unless a sale is shown with the sizes of the shop's latest, and counts that add up to its stock.
func (s *shop) checkSizes(sale apiclient.Sale, stock int) error {
	var ids []string
	remaining := 0
	for _, size := range sale.Variants {
		ids, remaining = append(ids, size.Variant.ID), remaining+size.Remaining
	}
	if !slices.Equal(ids, s.variants) || sale.Stock != stock || sale.Remaining != remaining || sale.Sold != stock-remaining {
		return fmt.Errorf("a sale of %d units in the sizes %v is shown as %+v", stock, s.variants, sale)
	}
	return nil
}
