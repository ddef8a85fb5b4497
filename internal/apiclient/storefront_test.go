package apiclient_test

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/apiclient"
)

func TestDocumentsAreThoseThatTheStorefrontSends(t *testing.T) {
	shared := script(t, "shared/model.js") + script(t, "shared/api.js") + script(t, "shared/session.js") + script(t, "shop/price.js")
	for name, documents := range map[string][]string{
		"shared/clock.js":  {apiclient.ClockDocument},
		"shared/api.js":    {apiclient.RefreshDocument},
		"shop/sale.js":     {apiclient.SaleDocument, apiclient.SaleStateDocument, apiclient.SaleStatusDocument},
		"shop/list.js":     {apiclient.SalesDocument},
		"shop/captcha.js":  {apiclient.CaptchaDocument},
		"shop/purchase.js": {apiclient.ViewerDocument, apiclient.RequestPathDocument, apiclient.PurchaseDocument, apiclient.ResultDocument},
		"shop/order.js":    {apiclient.OrderDocument},
		"shop/pay.js":      {apiclient.PaymentProviderDocument, apiclient.StartPaymentDocument},
	} {
		source := script(t, name)
		for _, document := range documents {
			operation := regexp.MustCompile(`^\w+ \w+`).FindString(document)
			literal := regexp.MustCompile("[`\"](" + operation + "[ (][^`\"]*)").FindStringSubmatch(source)
			require.NotNil(t, literal, "%s has no %s", name, operation)
			sent := strings.Join(strings.Fields(interpolate(t, literal[1], source+shared)), " ")
			assert.Equal(t, sent, document, "%s of %s", operation, name)
		}
	}
}

func TestTheStorefrontSendsPublicQueriesByGETAndNoDocumentAsAHash(t *testing.T) {
	api := script(t, "shared/api.js")
	assert.Contains(t, api, "? fetch(`/graphql?${new URLSearchParams({ query: text, variables: JSON.stringify(variables) })}`")
	assert.Contains(t, api, "body: JSON.stringify({ query: text, variables })")
	assert.Contains(t, script(t, "shop/list.js"), "query(SALES, variables, { cacheable: true,")
	assert.Regexp(t, "(?s)options = { cacheable: true,.*query Sale\\([^`]*`, { id }, options.*query SaleState\\([^`]*`, { id }, options", script(t, "shop/sale.js"))

	endpoint, err := apiclient.ParseEndpoint("http://shop.test")
	require.NoError(t, err)
	request := endpoint.Get("query A($id: ID!) { a }", apiclient.Variables{"id": "1"}).With("X-Forwarded-For", "192.0.2.1")
	assert.Equal(t, "GET /graphql?query=query+A%28%24id%3A+ID%21%29+%7B+a+%7D&variables=%7B%22id%22%3A%221%22%7D HTTP/1.1\r\n"+
		"X-Forwarded-For: 192.0.2.1\r\nHost: shop.test\r\nAccept: */*\r\n\r\n", string(request))
}

func script(t *testing.T, name string) string {
	t.Helper()
	source, err := os.ReadFile("../../web/" + name)
	require.NoError(t, err)
	return string(source)
}

// interpolate fills a template literal in with the first constants of those names in the source.
func interpolate(t *testing.T, literal, source string) string {
	t.Helper()
	return regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(literal, func(placeholder string) string {
		name := strings.Trim(placeholder, "${}")
		value := regexp.MustCompile("const " + name + " = (?:[`\"]([^`\"]*)[`\"]|(\\d+));").FindStringSubmatch(source)
		require.NotNil(t, value, "no constant %s", name)
		return interpolate(t, cmp.Or(value[1], value[2]), source)
	})
}
