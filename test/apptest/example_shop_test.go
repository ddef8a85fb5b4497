package apptest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

// exampleShop is a running examples/shop.
type exampleShop struct {
	t   *testing.T
	url string
	log testenv.Output
}

// startExampleShop starts seckill and the example, and introduces them as the example's README does.
func startExampleShop(s *shop) (example *exampleShop, merchant client) {
	t := s.t
	program := filepath.Join(s.dir, "shop")
	built, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "seckill/examples/shop").CombinedOutput()
	require.NoError(t, err, string(built))

	// seckill has to know the address first. It stays taken until the example is about to listen.
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer reserved.Close()
	example = &exampleShop{t: t, url: "http://" + reserved.Addr().String()}
	in := s.serve("SECKILL_REGISTER=false", "SECKILL_OIDC_ISSUER="+example.url, "SECKILL_OIDC_AUDIENCE=seckill")
	merchant = s.user("merchant")
	key := must[struct{ Secret string }](merchant, `mutation { createApiKey(input: {name: "Shop", scopes: [ORDERS, PAYMENTS, ENTRANTS]}) { secret } }`, nil)
	hook := must[struct{ Secret string }](s.operator(), createWebhookMutation,
		vars{"input": vars{"merchantId": merchant.me().ID, "url": example.url + "/webhook", "saleEvents": true}})

	cmd := exec.Command(program, "-listen", reserved.Addr().String(), "-seckill", in.url+"/graphql")
	cmd.Env = append(os.Environ(), "SHOP_API_KEY="+key.Secret, "SHOP_WEBHOOK_SECRET="+hook.Secret, "SHOP_PASS_SECRET="+merchant.rotatePassSecret())
	cmd.Stderr = &example.log
	require.NoError(t, reserved.Close())
	process, err := testenv.StartProcess(cmd)
	require.NoError(t, err)
	t.Cleanup(func() { process.Kill() })
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, example.log.String(), "the shop is open") })
	return example, merchant
}

func (e *exampleShop) post(path, token string, form url.Values) (status int, body []byte) {
	e.t.Helper()
	request, err := http.NewRequestWithContext(e.t.Context(), http.MethodPost, e.url+path, strings.NewReader(form.Encode()))
	require.NoError(e.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(e.t, err)
	defer reply.Body.Close()
	body, err = io.ReadAll(reply.Body)
	require.NoError(e.t, err)
	return reply.StatusCode, body
}

func (e *exampleShop) login(customer string) (token string) {
	e.t.Helper()
	_, body := e.post("/login", "", url.Values{"customer": {customer}})
	var answer struct{ Token string }
	require.NoError(e.t, json.Unmarshal(body, &answer))
	return answer.Token
}

func (e *exampleShop) checkOut(token, orderID string) (status int) {
	e.t.Helper()
	status, _ = e.post("/checkout", token, url.Values{"order": {orderID}})
	return status
}

func TestTheExampleShopTakesACustomerFromLoginToShipped(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	example, merchant := startExampleShop(s)
	teapots := s.openFeedSale(merchant, "TEA-1")

	token := example.login("customer-42")
	buyer := merchant.in.loginWith(vars{"token": token})
	addressFirst, moneyFirst, cancelled := buyer.mustBuy(teapots), buyer.mustBuy(teapots), buyer.mustBuy(teapots)
	require.Zero(t, buyer.setAddress(addressFirst))
	require.Zero(t, buyer.objection(cancelOrderMutation, vars{"id": cancelled.ID}))

	assert.Equal(t, http.StatusUnauthorized, example.checkOut("", addressFirst.ID))
	assert.Equal(t, http.StatusNotFound, example.checkOut(example.login("customer-43"), addressFirst.ID))
	assert.Equal(t, http.StatusNotFound, example.checkOut(token, "no id"))
	assert.Equal(t, http.StatusConflict, example.checkOut(token, cancelled.ID))
	for _, o := range []order{addressFirst, moneyFirst, moneyFirst} {
		require.Equal(t, http.StatusOK, example.checkOut(token, o.ID))
	}
	require.Zero(t, buyer.setAddress(moneyFirst))
	for _, o := range []order{addressFirst, moneyFirst} {
		eventually(t, func(c *assert.CollectT) {
			shown, err := call[order](buyer, orderQuery, vars{"id": o.ID})
			require.NoError(c, err)
			assert.Equal(c, "SHIPPED", shown.Status)
		})
	}

	hook := must[[]webhookView](merchant, webhooksQuery, nil)[0]
	require.Zero(t, merchant.objection(replayWebhookMutation, vars{"id": hook.ID}))
	(&endpoint{t: t, merchant: merchant, id: hook.ID}).await(webhookCaughtUp)
	assert.Equal(t, 2, strings.Count(example.log.String(), "sku=TEA-1"), "parcels, after a replay")
	unsigned, _ := example.post("/webhook", "", nil)
	assert.Equal(t, http.StatusUnauthorized, unsigned)
	s.audit()
}

func TestTheExampleShopsPassLetsItsCustomerIn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	example, merchant := startExampleShop(s)
	members := s.openSaleOf(merchant.createGoods(vars{"name": "Teapot"}), 1, membersOnly)
	token := example.login("customer-42")
	buyer := merchant.in.loginWith(vars{"token": token})
	assert.Equal(t, "PASS_REQUIRED", buyer.askForPath(members, nil).refusal().Code)

	status, _ := example.post("/pass", "", url.Values{"sale": {members.id}})
	assert.Equal(t, http.StatusUnauthorized, status)
	_, body := example.post("/pass", token, url.Values{"sale": {members.id}})
	var answer struct{ Pass, Link string }
	require.NoError(t, json.Unmarshal(body, &answer))
	assert.Equal(t, merchant.in.url+"/#/sales/"+members.id+"?pass="+answer.Pass, answer.Link)
	assert.NotEmpty(t, buyer.askForPath(members, vars{"pass": answer.Pass}).Path)
}

func TestTheExampleShopTellsEachLoserOfARaffleOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	example, merchant := startExampleShop(s)
	raffle := sale{shop: s, id: merchant.applyFor(merchant.createGoods(), 1, vars{"admission": "LINE"}, window(time.Now().Add(time.Hour), time.Hour)).ID}
	s.operator().mustAct("approveSale", raffle.id, "")
	customers := map[string]string{}
	// The losers fill more than a page.
	for i := range 103 {
		customer := fmt.Sprint("customer-", i)
		customers[merchant.in.loginWith(vars{"token": example.login(customer)}).mustJoin(raffle).Ticket] = customer
	}
	drawn := raffle.startDraw().Tickets
	raffle.awaitRemaining(0)
	found, _ := merchant.searchEntrants(raffle, customers[drawn[0]], vars{"status": "ORDERED"})
	assert.Equal(t, drawn[:1], found, "the winner, by the shop's own id")

	merchant.mustAct("endSale", raffle.id, "")
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, example.log.String(), "the losers are told") })
	for _, ticket := range drawn[1:] {
		assert.Contains(t, example.log.String(), "customer="+customers[ticket]+" ")
	}
	assert.Equal(t, len(drawn)-1, strings.Count(example.log.String(), "no luck this time"))
}
