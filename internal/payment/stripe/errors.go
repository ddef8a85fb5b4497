package stripe

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	api "github.com/stripe/stripe-go/v85"

	"seckill/internal/payment"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

func replyIn(err error) *api.Error {
	reply, _ := errors.AsType[*api.Error](err)
	return reply
}

func hasCode(err error, code api.ErrorCode) bool {
	reply := replyIn(err)
	return reply != nil && reply.Code == code
}

// throttledWait is when to try again after Stripe has said that there were too many requests.
const throttledWait = 2 * time.Second

func isThrottled(err error) bool {
	reply := replyIn(err)
	return fault.Is(err, fault.Busy) || reply != nil && (reply.HTTPStatusCode == http.StatusTooManyRequests || reply.Code == api.ErrorCodeRateLimit)
}

// isRefusal reports whether Stripe considered the request and said no. A bad
// key, a rate limit or a clash of idempotency keys says nothing of the request.
func isRefusal(reply *api.Error) bool {
	return reply != nil && reply.Type != api.ErrorTypeIdempotency && reply.Code != api.ErrorCodeRateLimit &&
		(reply.HTTPStatusCode == http.StatusBadRequest || reply.HTTPStatusCode == http.StatusPaymentRequired)
}

func explainStart(err error, amount money.Money) error {
	switch reply := replyIn(err); {
	case !isRefusal(reply):
		return fmt.Errorf("create a session: %w", scrub(err))
	case reply.Code == api.ErrorCodeAmountTooSmall:
		return fault.Because(fault.InvalidState, "AMOUNT_NOT_TAKEN", "{amount} is less than the smallest payment that Stripe takes.", amount)
	case reply.Code == api.ErrorCodeAmountTooLarge:
		return tooLarge(amount)
	case strings.Contains(reply.Param, "currency"):
		return fault.Because(fault.InvalidState, "CURRENCY_NOT_TAKEN", "Stripe does not take {currency} for this shop.", amount.Currency)
	default:
		return fault.Because(fault.InvalidState, "PROVIDER_REFUSED", "Stripe refused to open this payment ({detail}).", summary(reply))
	}
}

func tooLarge(amount money.Money) error {
	return fault.Because(fault.InvalidState, "AMOUNT_NOT_TAKEN", "{amount} is more than the largest payment that Stripe takes.", amount)
}

// scrub makes an error fit for a log. The library's errors quote the reply,
// which can hold part of the key, a client secret or a buyer's address.
func scrub(err error) error {
	if isThrottled(err) {
		return payment.Busy(throttledWait)
	}
	if reply := replyIn(err); reply != nil {
		answer := fmt.Sprintf("HTTP %d from Stripe (%s)", reply.HTTPStatusCode, summary(reply))
		switch {
		case reply.HTTPStatusCode == http.StatusUnauthorized:
			return fmt.Errorf("%w: %s", payment.ErrKeyRejected, answer)
		case reply.HTTPStatusCode == http.StatusForbidden:
			return fmt.Errorf("%w: %s", payment.ErrForbidden, answer)
		case reply.Code == api.ErrorCodeResourceMissing:
			return fmt.Errorf("%w: %s", payment.ErrUnknown, answer)
		default:
			return errors.New(answer)
		}
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return err
	}
	return errors.New("no readable reply from Stripe")
}

// summary is enough to find the whole reply in the dashboard's request log.
func summary(reply *api.Error) string {
	reason := cmp.Or(string(reply.Code), string(reply.Type))
	if reply.RequestID == "" {
		return reason
	}
	return reason + ", request " + reply.RequestID
}
