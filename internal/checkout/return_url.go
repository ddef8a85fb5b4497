package checkout

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

// orderPlaceholder, in a listed return URL, stands for the id of the order.
const orderPlaceholder = "{orderId}"

// CheckReturnURL refuses what cannot be listed. The error continues a sentence that starts with the URL.
func CheckReturnURL(listed string, appSchemes bool) error {
	filled := strings.ReplaceAll(listed, orderPlaceholder, uuid.Nil.String())
	address, err := url.Parse(filled)
	switch {
	case strings.Contains(filled, "*"):
		return errors.New("has a *, but each URL must be listed whole; " + orderPlaceholder + " stands for the order")
	case strings.ContainsAny(filled, "{}"):
		return errors.New("has braces, but the only placeholder is " + orderPlaceholder)
	case err != nil || address.Scheme == "" || address.Opaque != "" || address.Scheme == "http" || address.Scheme == "https":
		_, err := text.URL("it", filled, text.MaxURL)
		if err != nil {
			return fmt.Errorf("is not a URL: %w", err)
		}
		return nil
	case slices.Contains([]string{"javascript", "vbscript", "data", "blob", "file"}, address.Scheme):
		return errors.New("has a scheme that leads to no app")
	case !appSchemes:
		return errors.New("has an app's own scheme, but Stripe's pay page leads back to web addresses; list an https:// universal link or app link")
	default:
		return nil
	}
}

// ReturnURL takes a listed URL with its placeholder, or with the order's id already in it.
func (c Config) ReturnURL(asked *string, order uuid.UUID) (string, error) {
	if asked == nil || strings.TrimSpace(*asked) == "" {
		return c.Home(), nil
	}
	fill := func(address string) string { return strings.ReplaceAll(address, orderPlaceholder, order.String()) }
	wanted := fill(strings.TrimSpace(*asked))
	if wanted != c.Home() && !slices.ContainsFunc(c.ReturnURLs, func(listed string) bool { return fill(listed) == wanted }) {
		return "", fault.Invalid("returnUrl", "NOT_LISTED", "is not one of the server's return URLs")
	}
	return wanted, nil
}
