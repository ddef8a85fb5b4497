package app

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"seckill/graph/transport"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/logs"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

const (
	minSecret = 32
	minPool   = 2
	maxDrain  = 10 * time.Minute
)

// unexpanded spots a variable that a template has left in place of its value. As a secret, anyone could guess it.
var unexpanded = regexp.MustCompile(`^(\$\w+|\$\{.*\}|\$\(.*\)|\{\{.*\}\})$`)

var quoted = regexp.MustCompile(`^\s*["'“‘].*["'”’]\s*$`)

// Settings are the flags and variables that every command shares.
type Settings struct {
	Listen       string `default:"127.0.0.1:8080" help:"Address to serve on."`
	DatabaseURL  string `default:"seckill.db" help:"A postgres:// URL, or the path of a SQLite file. Add ?sslmode=disable for a Postgres without TLS. A value that is empty, or plainly neither, is refused."`
	DatabasePool int    `default:"16" help:"Most connections of this instance to the database; at least 2. A quarter of them are kept for orders."`
	RedisURL     string `help:"A redis://, redis+sentinel:// or redis+cluster:// URL, with rediss for TLS. Without one, the database does all the work." placeholder:"URL"`
	Secret       string `help:"Signs tokens and paths; 32 characters or more. By default one is made and kept in the database." placeholder:"TEXT"`
	PhoneRegion  string `default:"CN" help:"Region of phone numbers that have no country code."`
	BatchSize    int    `default:"500" help:"Most purchases in one transaction; at most 500."`
	Web          bool   `default:"true" help:"Serve the storefront at / and the console at /console. --web=false leaves only the API, and / then leads to the playground."`

	BeaconURLs []string `name:"beacon-url" help:"Relays of a drand chain, as https://relay/<chain hash>, separated by commas. The chain then decides each draw that is approved from now on. Up to 10, all of one chain." placeholder:"URL"`

	Drain time.Duration `default:"5s" help:"For how long to go on serving after SIGTERM, with /readyz failing, so that a balancer can take the instance out. At most 10 minutes."`

	LogFormat  logs.Format `default:"text" enum:"text,json" help:"How the log on standard error is written: text or json."`
	LogAnswers bool        `help:"Log a line for each answer to a buyer. The log then drops lines, and says how many, when its reader is 4 MiB behind."`

	MetricsListen string `help:"A private address for Prometheus metrics and pprof, such as 127.0.0.1:9464. Off by default." placeholder:"ADDRESS"`

	Origins    []string `help:"Other sites whose pages may call the API and open sockets, such as https://shop.example.com or https://*.example.com, separated by commas. * alone admits every site." placeholder:"ORIGIN"`
	MaxStreams int      `default:"20000" help:"Most WebSockets and event streams open at once; 0 is no limit. Keep it under the limit on open files."`
	IPStreams  int      `name:"ip-streams" default:"2000" help:"Most of those from one address, and never more than three quarters of them; 0 is no limit."`

	AccountSettings `group:"Accounts"`
	GuardSettings   `group:"Guards"`
	PaymentSettings `group:"Payment"`
	PageSettings    `group:"Pages"`
}

// check tidies the settings, and names the first that is wrong.
func (s *Settings) check() error {
	for _, pasted := range []*string{&s.Listen, &s.MetricsListen, &s.DatabaseURL, &s.RedisURL, &s.Secret, &s.PhoneRegion} {
		*pasted = strings.TrimSpace(*pasted)
	}
	for _, setting := range [][2]string{
		{"listen", s.Listen}, {"metrics-listen", s.MetricsListen}, {"database-url", s.DatabaseURL}, {"redis-url", s.RedisURL},
		{"phone-region", s.PhoneRegion}, {"origins", strings.Join(s.Origins, ",")}, {"trusted-proxies", strings.Join(s.TrustedProxies, ",")},
		{"oidc-issuer", s.OIDCIssuer}, {"oidc-audience", s.OIDCAudience}, {"oidc-jwks-url", s.OIDCKeysURL},
		{"oidc-client-id", s.OIDCClientID}, {"oidc-client-secret", s.OIDCClientSecret}, {"checkout-url", s.CheckoutURL}, {"shop-logo", s.ShopLogo},
		{"phone-code-url", s.PhoneCodeURL}, {"phone-code-secret", s.PhoneCodeSecret},
		{"beacon-url", strings.Join(s.BeaconURLs, ",")}, {"public-url", s.PublicURL}, {"return-urls", strings.Join(s.ReturnURLs, ",")},
		{"stripe-key", s.StripeKey}, {"stripe-webhook-secret", s.StripeWebhookSecret},
	} {
		if quoted.MatchString(setting[1]) {
			return fault.Setting(setting[0], errors.New("still has its quotes, as a value from an env file can; remove them"))
		}
	}
	s.BeaconURLs = strings.Fields(strings.Join(s.BeaconURLs, " "))
	s.PhoneRegion = strings.ToUpper(s.PhoneRegion)
	origins, err := transport.ParseOrigins(s.Origins)
	if err != nil {
		return fault.Setting("origins", err)
	}
	s.Origins = origins

	switch {
	case !isAddress(s.Listen):
		return fault.Setting("listen", errors.New("must be a host and port, such as 127.0.0.1:8080 or :8080"))
	case s.MetricsListen != "" && !isAddress(s.MetricsListen):
		return fault.Setting("metrics-listen", errors.New("must be a host and port, such as 127.0.0.1:9464"))
	case s.DatabasePool < minPool:
		return fault.Setting("database-pool", fmt.Errorf("must be at least %d", minPool))
	case unexpanded.MatchString(s.Secret):
		return fault.Setting("secret", errors.New("is the name of a variable that was not expanded"))
	case s.Secret != "" && len(s.Secret) < minSecret:
		return fault.Setting("secret", fmt.Errorf("must have at least %d characters", minSecret))
	case !text.KnownRegion(s.PhoneRegion):
		return fault.Setting("phone-region", fmt.Errorf("%q is not a two-letter region code, such as CN or US", s.PhoneRegion))
	case s.MaxStreams < 0:
		return fault.Setting("max-streams", errors.New("must not be negative"))
	case s.IPStreams < 0:
		return fault.Setting("ip-streams", errors.New("must not be negative"))
	case s.Drain < 0 || s.Drain > maxDrain:
		return fault.Setting("drain", fmt.Errorf("must be between 0s and %v", maxDrain))
	case s.BatchSize < 1 || s.BatchSize > rules.MaxBatch:
		return fault.Setting("batch-size", fmt.Errorf("must be between 1 and %d", rules.MaxBatch))
	case s.OIDCClientID != "" && !s.Web:
		return fault.Setting("oidc-client-id", errors.New("is for the pages, which --web=false switches off"))
	default:
		return cmp.Or(s.PaymentSettings.check(), s.PageSettings.check())
	}
}

func isAddress(address string) bool {
	_, _, err := net.SplitHostPort(address)
	return err == nil
}
