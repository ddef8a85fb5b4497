package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
)

// Latency has the histogram of each call that is timed by itself. All others are a "query" or a "mutation".
var Latency = newLatency("requestCaptcha", "requestPath", "purchase", "joinLine", "startPayment", "login", "query", "mutation")

func newLatency(calls ...string) map[string]prometheus.Observer {
	series := made.NewHistogramVec(prometheus.HistogramOpts{
		Name: "seckill_call_duration_seconds", Help: "Time from reading a query or a mutation to having its answer.",
		Buckets: []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2, 5, 10},
	}, []string{"call"})
	byCall := map[string]prometheus.Observer{}
	for _, call := range calls {
		byCall[call] = series.WithLabelValues(call)
	}
	return byCall
}
