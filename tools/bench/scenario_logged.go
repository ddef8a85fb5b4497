package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"

	"seckill/internal/platform/fault"
)

const droppedLines = "log lines dropped"

var soldOutLogged = scenario{
	name:    "sold-out-logged",
	title:   "the same refusals with --log-answers",
	size:    func(o options) int { return o.Requests },
	run:     measureSoldOutLogged,
	targets: []target{rateAtLeast(0.50, "sold-out"), never(droppedLines), noStoreCalls, memoryTarget},
}

// measureSoldOutLogged logs JSON to a file, and fails unless each refusal is there with its buyer or is counted as dropped.
func measureSoldOutLogged(ctx context.Context, env *environment, name string, requests int) (sample, error) {
	log, err := os.CreateTemp("", "seckill-answers-")
	if err != nil {
		return sample{}, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	measured, err := measureSoldOutIn(ctx, env, name, requests, shopOptions{redis: true, log: log, flags: []string{"--log-answers", "--log-format", "json"}})
	if err != nil {
		return sample{}, err
	}
	var logged, dropped int64
	for lines := json.NewDecoder(io.NewSectionReader(log, 0, math.MaxInt64)); lines.More(); {
		var line struct {
			Buyer, Code string
			Lines       int64
		}
		if err := lines.Decode(&line); err != nil {
			return sample{}, fmt.Errorf("reading the log: %w", err)
		}
		if dropped += line.Lines; line.Buyer != "" && line.Code == string(fault.SoldOut) {
			logged++
		}
	}
	if logged+dropped < int64(requests) {
		return sample{}, fmt.Errorf("of %d refusals, the log has %d and says that it dropped %d", requests, logged, dropped)
	}
	measured.count(droppedLines, dropped)
	return measured, nil
}
