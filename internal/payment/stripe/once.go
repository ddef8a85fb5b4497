package stripe

import "strconv"

const maxKeys = 8

// once sends a request under an idempotency key. Stripe replays an error as
// faithfully as a success, for a day, so a key that holds an error gives way to
// the next of a fixed series. Every caller walks the same series and stops at
// the same success.
func once[T any](name string, send func(key string) (T, error)) (result T, err error) {
	for n := range maxKeys {
		result, err = send(name + "-" + strconv.Itoa(n))
		if !isReplayed(err) {
			break
		}
	}
	return result, err
}

func isReplayed(err error) bool {
	reply := replyIn(err)
	return reply != nil && reply.LastResponse != nil && reply.LastResponse.Header.Get("Idempotent-Replayed") == "true"
}
