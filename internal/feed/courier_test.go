package feed

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheWaitAfterAFailureDoublesUpToFiveMinutes(t *testing.T) {
	for failures, most := range map[int]time.Duration{
		0: time.Second, 1: 2 * time.Second, 8: 256 * time.Second, 9: 5 * time.Minute, 64: 5 * time.Minute, 1 << 30: 5 * time.Minute,
	} {
		assert.LessOrEqual(t, backOff(failures), most, failures)
		assert.Greater(t, backOff(failures), most*4/5, failures)
	}
}

func TestAnEndpointIsHTTPSOrOnThisMachine(t *testing.T) {
	for typed, want := range map[string]string{
		" HTTPS://Shop.Example/Hook?k=v\n": "https://shop.example/Hook?k=v",
		"http://localhost:9000/hook":       "http://localhost:9000/hook",
		"http://127.0.0.1:9000":            "http://127.0.0.1:9000",
		"http://[::1]:9000/":               "http://[::1]:9000/",
		"http://shop.example/hook":         "",
		"http://localhost.shop.example/":   "",
		"https://me:word@shop.example/":    "",
		"https://shop.example:70000/":      "",
		"https://shop.example/#hook":       "",
		"https://shop.example/?a b":        "",
		"https://:443/":                    "",
		"shop.example/hook":                "",
		"ftp://shop.example/":              "",
		"":                                 "",
	} {
		got, err := checkURL(typed)
		assert.Equal(t, want, got, typed)
		assert.Equal(t, want == "", err != nil, typed)
	}
}
