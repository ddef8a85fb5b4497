package store

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lib/pq"
)

// postgresTarget is what a URL asks for. lib/pq sends a parameter that it does not know to the server, which
// refuses it, so those of libpq's that hosts print are carried out here.
type postgresTarget struct {
	config    pq.Config
	name      string
	keepAlive net.KeepAliveConfig
	// timeouts are those that the URL sets, by themselves or in its options.
	timeouts map[string]string
}

// setInOptions finds a setting in the parameter options, as in "-c lock_timeout=1000".
var setInOptions = regexp.MustCompile(`(?:-c\s*|--)([\w-]+)=(\S+)`)

func parsePostgresURL(address string) (postgresTarget, error) {
	config, err := pq.NewConfig(withHostsAsParameters(address))
	if err != nil {
		return postgresTarget{}, withoutURL(err)
	}
	t := postgresTarget{config: config, timeouts: map[string]string{}}
	t.name = fmt.Sprintf("database %q at %s:%d", config.Database, config.Host, config.Port)
	t.config.ApplicationName = cmp.Or(config.ApplicationName, config.FallbackApplicationName, "seckill")
	t.config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	// A statement with parameters then takes one round trip, so a pooler cannot change the server halfway through.
	t.config.BinaryParameters = true

	for _, setting := range setInOptions.FindAllStringSubmatch(config.Options, -1) {
		t.timeouts[strings.ReplaceAll(setting[1], "-", "_")] = setting[2]
	}
	for name := range timeouts {
		t.timeouts[name] = cmp.Or(t.take(name), t.timeouts[name])
	}
	// Hints for other drivers, and what seckill's own deadlines and settings cover.
	for _, name := range []string{"pgbouncer", "supa", "sslcompression", "tcp_user_timeout", "jit"} {
		t.take(name)
	}
	return t, errors.Join(t.takeKeepAlive(), t.takeSecurity())
}

// take returns a parameter, and keeps it from the server.
func (t *postgresTarget) take(name string) string {
	value := t.config.Runtime[name]
	delete(t.config.Runtime, name)
	return value
}

func (t *postgresTarget) takeKeepAlive() error {
	var problems []error
	number := func(name string) int {
		value, err := strconv.ParseUint(cmp.Or(t.take(name), "0"), 10, 20)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s must be a whole number", name))
		}
		return int(value)
	}
	t.keepAlive = net.KeepAliveConfig{
		Enable: t.take("keepalives") != "0", Count: number("keepalives_count"),
		Idle: time.Duration(number("keepalives_idle")) * time.Second, Interval: time.Duration(number("keepalives_interval")) * time.Second,
	}
	return errors.Join(problems...)
}

// takeSecurity drops what only permits a protection, and never what demands one.
func (t *postgresTarget) takeSecurity() error {
	for _, name := range []string{"require_auth", "requirepeer", "sslcrl", "sslcrldir", "sslpassword", "sslcertmode"} {
		if t.take(name) != "" {
			return fmt.Errorf("has %s, which seckill's driver cannot carry out; remove it, and use sslmode=verify-full", name)
		}
	}
	if mode := t.take("gssencmode"); mode != "" && mode != "disable" && mode != "prefer" {
		return errors.New("has a gssencmode other than disable or prefer, but seckill's driver cannot encrypt with GSSAPI; use sslmode=verify-full")
	}
	switch mode := t.take("channel_binding"); {
	case mode == "", mode == "disable", mode == "prefer":
		return nil
	case mode != "require":
		return errors.New("must have disable, prefer or require as its channel_binding")
	case t.config.SSLMode == pq.SSLModeDisable:
		return errors.New("has channel_binding=require, which needs TLS, and sslmode=disable")
	default:
		// Both keep out a server that is not the one meant, and the driver can do only this one.
		t.config.SSLMode = pq.SSLModeVerifyFull
		t.name += " (sslmode=verify-full stands in for channel_binding=require)"
		return nil
	}
}

// hostList finds the servers in a URL that names several, as libpq's may.
var hostList = regexp.MustCompile(`^(\w+://(?:[^/?]*@)?)([^/?@]*,[^/?@]*)(/[^?]*)?(?:\?(.*))?$`)

// withHostsAsParameters moves such a list to where lib/pq reads it.
func withHostsAsParameters(address string) string {
	parts := hostList.FindStringSubmatch(address)
	if parts == nil {
		return address
	}
	var hosts, ports []string
	for server := range strings.SplitSeq(parts[2], ",") {
		parsed := url.URL{Host: server}
		hosts, ports = append(hosts, parsed.Hostname()), append(ports, cmp.Or(parsed.Port(), "5432"))
	}
	return fmt.Sprintf("%s%s?host=%s&port=%s&%s", parts[1], parts[3], strings.Join(hosts, ","), strings.Join(ports, ","), parts[4])
}
