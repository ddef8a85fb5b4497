package main

import (
	"context"
	"fmt"
	"slices"

	"seckill/internal/apiclient"
)

// salesOnPage fit on the storefront's first page.
const salesOnPage = 24

var salesList = scenario{
	name:    "sales",
	title:   "the list of 24 sales",
	size:    func(o options) int { return o.Requests },
	run:     measureSalesList,
	targets: []target{rateAtLeast(0.30, "bare"), memoryTarget},
}

func measureSalesList(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, storefrontShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	const units = 100
	ids := make([]string, salesOnPage)
	for i := range ids {
		if ids[i], err = s.approveSale(ctx, units, justNow(), nil); err != nil {
			return sample{}, err
		}
	}
	slices.Sort(ids)

	read := func(response apiclient.Response) (struct{}, error) {
		data, err := apiclient.Decode[struct {
			Live, Halted struct{ Nodes []apiclient.Sale }
		}](response)
		var shown []string
		for _, sale := range data.Live.Nodes {
			if sale.Status == open && sale.Remaining == units {
				shown = append(shown, sale.ID)
			}
		}
		if slices.Sort(shown); err != nil || !slices.Equal(shown, ids) || len(data.Halted.Nodes) > 0 {
			return struct{}{}, fmt.Errorf("the list should have %d open sales, but has %d; HTTP %d: %.300s", len(ids), len(shown), response.Status, response.Body)
		}
		return struct{}{}, nil
	}
	sent, err := s.timeCalls(ctx, env.options.Connections, count, askPublicly(s.endpoint.Get(apiclient.SalesDocument, apiclient.Variables{}), read))
	if err != nil {
		return sample{}, err
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}
