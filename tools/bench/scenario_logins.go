package main

import (
	"context"
	"fmt"
	"strconv"

	"seckill/internal/account/idp/issuer"
	"seckill/internal/apiclient"
)

var logins = scenario{
	name:  "logins",
	title: "first logins with a provider's token",
	size:  func(o options) int { return o.Logins },
	run:   measureLogins,
	targets: []target{memoryTarget, {
		what: "logins a second", limit: 834, // 50,000 in a minute.
		value: func(own result, _ map[string]result) (float64, bool) { return own.PerSecond, true },
	}},
}

// measureLogins has the server find its provider by discovery, as in a real shop.
func measureLogins(ctx context.Context, env *environment, name string, count int) (sample, error) {
	provider := issuer.Serve()
	defer provider.Close()
	s, err := env.openShop(ctx, name, shopOptions{redis: true, flags: []string{"--oidc-issuer", provider.Name, "--oidc-audience", issuer.Audience}})
	if err != nil {
		return sample{}, err
	}
	defer s.close()

	tokens := make([]string, count)
	for i := range tokens {
		if tokens[i], err = provider.Token("customer-"+strconv.Itoa(i), map[string]any{"name": "A Customer"}); err != nil {
			return sample{}, err
		}
	}
	sent, err := s.timeEach(ctx, count, func(i int, _ string) apiclient.Request { return s.endpoint.LoginWithToken(tokens[i]) })
	if err != nil {
		return sample{}, err
	}
	for i, response := range sent.Responses {
		if _, err := apiclient.ReadLogin(response); err != nil {
			return sample{}, wrongAnswer(i, response, "a session")
		}
	}
	var users, sessions int
	err = s.db.QueryRowContext(ctx, `
		SELECT count(DISTINCT users.id), count(*) FROM users JOIN sessions ON user_id = users.id WHERE issuer = $1`,
		provider.Name).Scan(&users, &sessions)
	if err != nil {
		return sample{}, err
	}
	if users != count || sessions != count {
		return sample{}, fmt.Errorf("%d buyers logged in, but Postgres has %d users with %d sessions", count, users, sessions)
	}
	measured := s.withCPU(newSample(sent, sent.Elapsed))
	measured.PeakMB, err = s.stop()
	return measured, err
}
