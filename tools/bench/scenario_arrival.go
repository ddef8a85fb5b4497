package main

import (
	"bytes"
	"context"
	"fmt"

	"seckill/internal/apiclient"
	"seckill/tools/bench/load"
)

// maxSoldBefore is how many orders of other buyers there are in the sale that visitors look at.
const maxSoldBefore = 1000

var (
	renewals = scenario{
		name:    "renew",
		title:   "refreshSession",
		size:    func(o options) int { return o.Arrivals },
		run:     measureRenewals,
		targets: []target{rateAtLeast(0.10, "bare"), memoryTarget},
	}
	looks = scenario{
		name:    "look",
		title:   "me and viewer, with nothing in the sale",
		size:    func(o options) int { return o.Arrivals },
		run:     measureLooks,
		targets: []target{rateAtLeast(0.20, "bare"), postgresAtMost(60), memoryTarget},
	}
	salePage = scenario{
		name:    "page",
		title:   "the public query of a sale in nine sizes",
		size:    func(o options) int { return o.Requests },
		run:     measureSalePage,
		targets: []target{rateAtLeast(0.60, "bare"), memoryTarget},
	}
	arrivals = scenario{
		name:    "arrival",
		title:   "visitors who do all those three",
		size:    func(o options) int { return o.Arrivals },
		run:     measureArrivals,
		targets: []target{rateAtLeast(0.06, "bare"), memoryTarget},
	}
)

func measureRenewals(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, storefrontShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	crowd, err := s.addVisitors(ctx, count)
	if err != nil {
		return sample{}, err
	}
	sent, _, err := s.renew(ctx, crowd)
	if err != nil {
		return sample{}, err
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}

// measureLooks has its visitors renew first, so that the server meets each token as it would on an arrival.
func measureLooks(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, storefrontShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	saleID, _, err := s.openHalfSoldSale(ctx, count)
	if err != nil {
		return sample{}, err
	}
	crowd, err := s.addVisitors(ctx, count)
	if err != nil {
		return sample{}, err
	}
	_, sessions, err := s.renew(ctx, crowd)
	if err != nil {
		return sample{}, err
	}
	requests := make([]apiclient.Request, len(sessions))
	for i, session := range sessions {
		requests[i] = from(i, s.endpoint.Look(session.AccessToken, saleID))
	}
	sent, err := s.timeCalls(ctx, env.options.Connections, len(requests), s.insistOnEach(requests))
	for i := 0; i < len(sent.Responses) && err == nil; i++ {
		err = checkLook(i, crowd.userID(i), sent.Responses[i])
	}
	if err != nil {
		return sample{}, err
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}

func measureSalePage(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, storefrontShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	_, openPage, err := s.openHalfSoldSale(ctx, count)
	if err != nil {
		return sample{}, err
	}
	sent, err := s.timeCalls(ctx, env.options.Connections, count, openPage)
	if err != nil {
		return sample{}, err
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}

func measureArrivals(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, storefrontShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	saleID, openPage, err := s.openHalfSoldSale(ctx, count)
	if err != nil {
		return sample{}, err
	}
	crowd, err := s.addVisitors(ctx, count)
	if err != nil {
		return sample{}, err
	}
	requests, renewed, look := s.renewalsOf(crowd), make([]apiclient.Response, count), s.endpoint.Look("", saleID)
	sent, err := s.timeCalls(ctx, env.options.Crowd, count, func(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
		response, err := s.insist(ctx, conn, requests[i])
		if err != nil {
			return response, err
		}
		renewed[i] = apiclient.Response{Status: response.Status, Body: bytes.Clone(response.Body)}
		if response, err = openPage(ctx, conn, i); err != nil {
			return response, err
		}
		return s.insist(ctx, conn, from(i, look).As(apiclient.Peek(renewed[i], `"accessToken":"`)))
	})
	if err == nil {
		_, err = s.checkRenewals(ctx, crowd, renewed[:len(sent.Responses)])
	}
	for i := 0; i < len(sent.Responses) && err == nil; i++ {
		err = checkLook(i, crowd.userID(i), sent.Responses[i])
	}
	if err != nil {
		return sample{}, err
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}

// renew times the renewal of the visitors' sessions, and returns those that it got to.
func (s *shop) renew(ctx context.Context, crowd visitors) (load.Results, []apiclient.Session, error) {
	requests := s.renewalsOf(crowd)
	sent, err := s.timeCalls(ctx, s.env.options.Connections, len(requests), s.insistOnEach(requests))
	if err != nil {
		return sent, nil, err
	}
	sessions, err := s.checkRenewals(ctx, crowd, sent.Responses)
	return sent, sessions, err
}

func (s *shop) renewalsOf(crowd visitors) []apiclient.Request {
	requests := make([]apiclient.Request, crowd)
	for i := range requests {
		requests[i] = from(i, s.endpoint.Refresh(crowd.refreshToken(i)))
	}
	return requests
}

func (s *shop) checkRenewals(ctx context.Context, crowd visitors, responses []apiclient.Response) (_ []apiclient.Session, err error) {
	sessions := make([]apiclient.Session, len(responses))
	for i, response := range responses {
		if sessions[i], err = crowd.checkRenewal(i, response); err != nil {
			return nil, err
		}
	}
	return sessions, s.checkStored(ctx, sessions)
}

// openHalfSoldSale opens a sale, of which some of the buyers take half. It also returns the call that opens its page.
func (s *shop) openHalfSoldSale(ctx context.Context, buyers int) (saleID string, openPage load.Call, err error) {
	sold := min(buyers, maxSoldBefore)
	if saleID, err = s.openSale(ctx, 2*sold); err != nil {
		return "", nil, err
	}
	if _, err := sell(ctx, s, saleID, sold); err != nil {
		return "", nil, err
	}
	request := s.endpoint.SalePage(saleID)
	err = waitFor(ctx, "the page to show the orders", func() (bool, error) {
		response, err := s.conn.Do(ctx, request)
		if err != nil {
			return false, err
		}
		sale, err := apiclient.ReadSale(response)
		return sale.Sold == sold, err
	})
	return saleID, askPublicly(request, func(response apiclient.Response) (apiclient.Sale, error) {
		sale, err := apiclient.ReadSale(response)
		if err != nil || sale.ID != saleID || sale.Status != open || sale.Sold != sold {
			return sale, fmt.Errorf("the page should show an open sale with %d units sold, but got HTTP %d: %.300s", sold, response.Status, response.Body)
		}
		return sale, s.checkSizes(sale, 2*sold)
	}), err
}
