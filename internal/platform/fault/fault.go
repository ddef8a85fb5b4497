// Package fault names the ways in which a call can fail. An Error is a code
// and a message fit to show to the caller; any other error is a bug, and
// callers see only INTERNAL.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Code tells a client what went wrong, and whether to try again.
type Code string

// Refusals: a considered "no". Mutations return them as userErrors.
const (
	InvalidInput       Code = "INVALID_INPUT"
	NotFound           Code = "NOT_FOUND"
	InvalidState       Code = "INVALID_STATE"
	PhoneTaken         Code = "PHONE_TAKEN"
	RegistrationClosed Code = "REGISTRATION_CLOSED"
	InvalidCredentials Code = "INVALID_CREDENTIALS"
	AccountSuspended   Code = "ACCOUNT_SUSPENDED"
	SessionEnded       Code = "SESSION_ENDED"
	NotStarted         Code = "NOT_STARTED"
	Paused             Code = "PAUSED"
	Ended              Code = "ENDED"
	SoldOut            Code = "SOLD_OUT"
	VariantSoldOut     Code = "VARIANT_SOLD_OUT"
	NotEnoughStock     Code = "NOT_ENOUGH_STOCK"
	LimitReached       Code = "LIMIT_REACHED"
	InvalidPath        Code = "INVALID_PATH"
	PathExpired        Code = "PATH_EXPIRED"
	CaptchaRequired    Code = "CAPTCHA_REQUIRED"
	InvalidCaptcha     Code = "INVALID_CAPTCHA"
	CaptchaExpired     Code = "CAPTCHA_EXPIRED"
	CaptchaUsed        Code = "CAPTCHA_USED"
	CaptchaWrong       Code = "CAPTCHA_WRONG"
	Interrupted        Code = "INTERRUPTED"
	OrderReleased      Code = "ORDER_RELEASED"
	PassRequired       Code = "PASS_REQUIRED"
	InvalidPass        Code = "INVALID_PASS"
	Disqualified       Code = "DISQUALIFIED"
	LineOnly           Code = "LINE_ONLY"
)

// Failures: the call was not considered. They are always top-level errors.
const (
	BadUserInput    Code = "BAD_USER_INPUT"
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	RateLimited     Code = "RATE_LIMITED"
	Busy            Code = "BUSY"
	Unavailable     Code = "UNAVAILABLE"
	Internal        Code = "INTERNAL"
)

// IsRefusal reports whether c is a considered "no" rather than a failure.
func (c Code) IsRefusal() bool {
	switch c {
	case BadUserInput, Unauthenticated, Forbidden, RateLimited, Busy, Unavailable, Internal:
		return false
	default:
		return true
	}
}

// Error is a failure or refusal that the caller may see.
type Error struct {
	Code    Code
	Message string
	// Reason names the cause more closely than Code does, if there is more to say. Values are the facts in Message.
	Reason string
	Values []Value
	// Field is the input field at fault, if there is one. Others are the faults of further fields.
	Field  string
	Others []*Error
	// RetryAfter is how long to wait before the same call can succeed, if that is known.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// The reasons for which a signed-in stream is cut off.
var (
	ErrTokenExpired = New(Unauthenticated, "The access token has expired. Refresh the session.")
	ErrRoleChanged  = New(Unauthenticated, "Your rights have changed. Connect again.")
	ErrSessionEnded = New(Unauthenticated, "The session has ended. Log in again.")
)

// ErrBusy is the answer when a bounded queue is full.
var ErrBusy = &Error{Code: Busy, Message: "The server is busy. Send the same call again.", RetryAfter: 200 * time.Millisecond}

// ErrUpgrading answers the first uses of a feature that older instances do not know, until those have stopped.
var ErrUpgrading = &Error{
	Code: Busy, RetryAfter: 3 * time.Second, Message: "This needs the upgrade to be finished, which takes about 20 seconds. Send the same call again.",
}

// New returns an Error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Missing says that the thing an id field names does not exist, or is someone else's.
func Missing(field, thing string) *Error {
	return &Error{Code: NotFound, Field: field, Message: fmt.Sprintf("%s names no %s.", field, thing)}
}

// As returns the Error in err's chain, or nil.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Is reports whether err is an Error with the given code.
func Is(err error, code Code) bool {
	found := As(err)
	return found != nil && found.Code == code
}
