package main

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEveryBugCanStillBePlanted(t *testing.T) {
	for name, b := range bugs {
		_, err := b.plantIn("../..")
		assert.NoError(t, err, name)
	}
}

func TestASeedFixesTheSchedule(t *testing.T) {
	schedule := func(seed uint64) (steps []string) {
		random := rand.New(rand.NewPCG(seed, 0))
		for _, l := range targets() {
			for _, next := range l.plan(random, 30*time.Second) {
				steps = append(steps, next.name+next.at.String()+next.length.String())
			}
		}
		return steps
	}
	first, again, other := schedule(1), schedule(1), schedule(2)

	assert.Equal(t, first, again)
	assert.NotEqual(t, first, other)
}
