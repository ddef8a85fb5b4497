package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"sync/atomic"
	"time"

	"seckill/internal/apiclient"
)

const (
	upcoming = "UPCOMING"
	open     = "OPEN"
	noneLeft = "SOLD_OUT"

	// shortlyBefore is within the time before a start in which a sale has its gate.
	shortlyBefore = 9 * time.Minute
)

var (
	regularPrice = apiclient.Variables{"amount": "199.00", "currency": "CNY"}
	salePrice    = apiclient.Variables{"amount": "9.90", "currency": "CNY"}
)

type shopOptions struct {
	redis bool
	// flags are added to `seckill serve`, whose settings are otherwise the defaults.
	flags []string
	// profileTimed confines the CPU profile to what the scenario runs in shop.timed.
	profileTimed bool
	// variants is how many the goods of each sale have.
	variants int
	// databaseURL, if set, is the server's way to the shop's database.
	databaseURL string
	// log, if set, takes the server's log in place of the terminal.
	log io.Writer
}

// shop is a new seckill process on fresh stores, with its operator logged in.
type shop struct {
	*server
	env   *environment
	gated bool
	db    *sql.DB
	conn  *apiclient.Conn
	// operator is an access token, which operatorRefresh renews.
	operator, operatorRefresh string
	// variants are those of the latest sale.
	variants []string
	// profile is the file that timed writes, if any.
	profile string
	// spent is the processor time of the latest timed part, if the system tells it.
	spent *cpuTime
	// retries counts the answers that made insist send a request again.
	retries *atomic.Int64
}

func (env *environment) openShop(ctx context.Context, scenario string, o shopOptions) (*shop, error) {
	if err := env.reset(ctx); err != nil {
		return nil, err
	}
	args := append([]string{"serve"}, o.flags...)
	if o.redis {
		args = append(args, "--redis-url", env.redisURL)
	}
	if o.databaseURL != "" {
		args = append(args, "--database-url", o.databaseURL)
	}
	var timedProfile string
	switch profile := filepath.Join(env.options.CPUProfile, scenario+".prof"); {
	case env.options.CPUProfile == "":
	case o.profileTimed:
		args, timedProfile = append(args, "--metrics-listen", "127.0.0.1:0"), profile
	default:
		args = append(args, "--cpu-profile", profile)
	}
	db, err := sql.Open("postgres", env.databaseURL(shopDatabase)+"&application_name="+ownConnections)
	if err != nil {
		return nil, err
	}
	cmd := env.on(shopDatabase).Command(ctx, args...)
	cmd.Stderr = o.log
	server, err := startServer(ctx, cmd)
	if err != nil {
		db.Close()
		return nil, err
	}
	s := &shop{server: server, env: env, gated: o.redis, db: db, conn: server.endpoint.Conn(), variants: make([]string, o.variants),
		profile: timedProfile, retries: new(atomic.Int64)}

	login, err := s.mutate(ctx, `mutation($input: LoginInput!) { login(input: $input) { session { accessToken refreshToken } userErrors { code message } } }`,
		apiclient.Variables{"input": apiclient.Variables{"phone": operatorPhone, "password": env.operatorPassword}})
	if err != nil {
		s.close()
		return nil, err
	}
	s.operator, s.operatorRefresh = login.Session.AccessToken, login.Session.RefreshToken
	return s, nil
}

// renewOperator gives the operator new tokens. A second login would add a password's hash to the server's peak memory.
func (s *shop) renewOperator(ctx context.Context) error {
	response, err := s.conn.Do(ctx, s.endpoint.Refresh(s.operatorRefresh))
	if err != nil {
		return err
	}
	session, err := apiclient.ReadSession(response)
	s.operator, s.operatorRefresh = session.AccessToken, session.RefreshToken
	return err
}

func (s *shop) close() {
	s.conn.Close()
	s.db.Close()
	s.process.Kill()
}

// finish stops the server, completes the sample and audits the books.
func (s *shop) finish(ctx context.Context, measured sample) (_ sample, err error) {
	if retries := s.retries.Load(); retries > 0 {
		measured.count("answers that asked for a retry", retries)
	}
	if measured.PeakMB, err = s.stop(); err != nil {
		return sample{}, err
	}
	return s.withCPU(measured), s.env.audit(ctx)
}

// disconnect waits until no one is connected to the database of a stopped shop.
func (s *shop) disconnect(ctx context.Context) error {
	s.db.Close()
	return waitFor(ctx, "the database's connections to close", func() (bool, error) {
		var open int
		err := s.env.admin.QueryRowContext(ctx, `SELECT count(*) FROM pg_stat_activity WHERE datname = $1`, shopDatabase).Scan(&open)
		return open == 0, err
	})
}

// openSale returns an open sale of one unit per buyer. With Redis, its gate is built.
func (s *shop) openSale(ctx context.Context, units int) (string, error) {
	return s.openSaleWith(ctx, units, nil)
}

// openSaleWith is openSale with further fields of SaleInput.
func (s *shop) openSaleWith(ctx context.Context, units int, terms apiclient.Variables) (string, error) {
	saleID, err := s.approveSale(ctx, units, justNow(), terms)
	if err != nil || !s.gated {
		return saleID, err
	}
	return saleID, s.awaitGate(ctx, saleID)
}

func justNow() time.Time { return time.Now().Add(-time.Second) }

func (s *shop) awaitGate(ctx context.Context, saleID string) error {
	return waitFor(ctx, "the sale's gate", func() (bool, error) {
		keys, err := s.env.redis.Keys(ctx, "*:gate:*"+saleID+"*").Result()
		return len(keys) > 0, err
	})
}

// approveSale puts new goods on sale for an hour, one unit per buyer.
func (s *shop) approveSale(ctx context.Context, units int, start time.Time, terms apiclient.Variables) (string, error) {
	goods, selection := apiclient.Variables{"name": "Benchmark kettle", "price": regularPrice}, "id"
	var variants, offered []apiclient.Variables
	for i := range s.variants {
		variants = append(variants, apiclient.Variables{"name": fmt.Sprint("Size ", i), "sku": fmt.Sprint("KETTLE-", i), "stock": units})
	}
	if variants == nil {
		goods["stock"] = units
	} else {
		goods["variants"], selection = variants, "id variants { id }"
	}
	created, err := s.mutate(ctx, `mutation($input: GoodsInput!) { createGoods(input: $input) { goods { `+selection+` } userErrors { code message } } }`,
		apiclient.Variables{"input": goods})
	if err != nil {
		return "", err
	}
	input := apiclient.Variables{"goodsId": created.Goods.ID, "price": salePrice, "stock": units, "startsAt": start, "endsAt": start.Add(time.Hour)}
	for i, variant := range created.Goods.Variants {
		s.variants[i] = variant.ID
		offered = append(offered, apiclient.Variables{"variantId": variant.ID, "stock": (units + len(s.variants) - 1 - i) / len(s.variants)})
		input["variants"] = offered
	}
	maps.Copy(input, terms)
	submitted, err := s.mutate(ctx, `mutation($input: SaleInput!) { submitSale(input: $input) { sale { id } userErrors { code message } } }`,
		apiclient.Variables{"input": input})
	if err != nil {
		return "", err
	}
	saleID := submitted.Sale.ID
	_, err = s.mutate(ctx, `mutation($id: ID!) { approveSale(id: $id) { userErrors { code message } } }`, apiclient.Variables{"id": saleID})
	return saleID, err
}

// moveStart has a sale start after so long, and returns that time.
func (s *shop) moveStart(ctx context.Context, saleID string, after time.Duration) (time.Time, error) {
	start := time.Now().Add(after).Truncate(time.Millisecond)
	_, err := s.mutate(ctx, `mutation($id: ID!, $from: Time!, $to: Time!) { rescheduleSale(id: $id, startsAt: $from, endsAt: $to) { userErrors { code message } } }`,
		apiclient.Variables{"id": saleID, "from": start, "to": start.Add(time.Hour)})
	return start, err
}

// payload holds what the benchmark reads from any mutation.
type payload struct {
	Session     apiclient.Session
	Goods, Sale struct {
		ID       string
		Variants []struct{ ID string }
	}
	Secret     string
	UserErrors []apiclient.UserError
}

// mutate runs an operation of one field as the operator.
func (s *shop) mutate(ctx context.Context, operation string, variables apiclient.Variables) (payload, error) {
	response, err := s.conn.Do(ctx, s.endpoint.Request(s.operator, operation, variables))
	if err != nil {
		return payload{}, err
	}
	fields, err := apiclient.Decode[map[string]payload](response)
	for _, answer := range fields {
		if len(answer.UserErrors) == 0 {
			return answer, nil
		}
		err = answer.UserErrors[0].Err()
	}
	return payload{}, fmt.Errorf("%s: %w", operation, err)
}

// wishes returns up to most variants for a buyer. Each buyer starts at another.
func (s *shop) wishes(buyer, most int) (ids []string) {
	for i := range min(most, len(s.variants)) {
		ids = append(ids, s.variants[(buyer+i)%len(s.variants)])
	}
	return ids
}
