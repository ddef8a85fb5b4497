package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"seckill/internal/apiclient"
	"seckill/tools/bench/load"
)

var (
	buy = scenario{
		name:    "buy",
		title:   "buyers from requestPath to ORDERED",
		size:    func(o options) int { return o.Orders },
		run:     measureBuy(nil),
		targets: []target{rateAtLeast(0.15, "bare"), memoryTarget},
	}
	buyWithPasses = scenario{
		name:    "passes",
		title:   "the same, each with a pass that names a person",
		size:    func(o options) int { return o.Orders },
		run:     measureBuy(apiclient.Variables{"passUntil": time.Now().Add(24 * time.Hour)}),
		targets: []target{rateAtLeast(0.85, "buy"), memoryTarget},
	}
	journey = scenario{
		name:    "journey",
		title:   "buyers from requestPath to PAID",
		size:    func(o options) int { return o.Orders },
		run:     measureJourney,
		targets: []target{rateAtLeast(0.045, "bare"), memoryTarget},
	}
	sandboxShop = shopOptions{redis: true, profileTimed: true, flags: []string{"--sandbox-payments"}}
)

func measureBuy(terms apiclient.Variables) func(context.Context, *environment, string, int) (sample, error) {
	return func(ctx context.Context, env *environment, name string, buyers int) (sample, error) {
		return buyOnTerms(ctx, env, name, buyers, terms)
	}
}

func buyOnTerms(ctx context.Context, env *environment, name string, buyers int, terms apiclient.Variables) (sample, error) {
	s, err := env.openShop(ctx, name, shopOptions{redis: true, profileTimed: true})
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	rotated, err := s.mutate(ctx, `mutation { rotatePassSecret { secret userErrors { code message } } }`, nil)
	if err != nil {
		return sample{}, err
	}
	c, err := s.newCrowd(ctx, buyers, terms)
	if err == nil && terms["passUntil"] != nil {
		err = c.issuePasses(rotated.Secret)
	}
	if err != nil {
		return sample{}, err
	}
	sent, err := s.timeCalls(ctx, env.options.Crowd, buyers, c.buy)
	if err == nil {
		err = c.checkOrdered(ctx, sent)
	}
	if err != nil {
		return sample{}, err
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}

// measureJourney runs the clock from the first requestPath until Postgres shows the last order as PAID.
func measureJourney(ctx context.Context, env *environment, name string, buyers int) (sample, error) {
	s, err := env.openShop(ctx, name, sandboxShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	c, err := s.newCrowd(ctx, buyers, nil)
	if err != nil {
		return sample{}, err
	}
	var measured sample
	err = s.timed(ctx, func() error {
		sent, err := load.FireCalls(ctx, s.endpoint, env.options.Crowd, buyers, env.options.Limit, c.buyAndPay)
		if err != nil {
			return err
		}
		buyers = len(sent.Responses)
		err = waitFor(ctx, "every order to be PAID", func() (bool, error) {
			count, err := c.countStatus(ctx, paid)
			return count >= buyers, err
		})
		measured = newSample(sent, time.Since(sent.Start))
		return err
	})
	if err != nil {
		return sample{}, err
	}
	if err := errors.Join(checkOrders(ctx, s, c.saleID, buyers, c.orders[:buyers]), c.checkStatus(ctx, buyers, paid)); err != nil {
		return sample{}, err
	}
	return s.finish(ctx, measured)
}

func (c *crowd) buyAndPay(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
	response, err := c.buy(ctx, conn, i)
	if err == nil {
		response, err = c.openPayment(ctx, conn, i)
	}
	if err == nil {
		response, err = c.insist(ctx, conn, c.endpoint.Submit(c.payPages[i]))
	}
	if err == nil && response.Status != http.StatusSeeOther {
		err = wrongAnswer(i, response, "the pay page's redirect")
	}
	return response, err
}

// issuePasses puts a pass into each buyer's request for a path. Signing is the shop's work, so it is off the clock.
func (c *crowd) issuePasses(secret string) (err error) {
	for i := 0; i < len(c.pathRequests) && err == nil; i++ {
		var buyer jwt.RegisteredClaims
		var pass string
		if _, _, err = jwt.NewParser().ParseUnverified(c.env.buyers[i], &buyer); err == nil {
			pass, err = jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
				"sub": buyer.Subject, "sale": c.saleID, "exp": buyer.ExpiresAt, "person": fmt.Sprint("card ", i),
			}).SignedString([]byte(secret))
		}
		c.pathRequests[i] = c.endpoint.RequestPathWithPass(c.env.buyers[i], c.saleID, pass)
	}
	return err
}
