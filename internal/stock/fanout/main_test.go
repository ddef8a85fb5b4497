package fanout_test

import (
	"testing"

	"go.uber.org/goleak"

	"seckill/test/testenv"
)

type suite struct{ *testing.M }

func (s suite) Run() int { return testenv.Run(s.M) }

func TestMain(m *testing.M) { goleak.VerifyTestMain(suite{m}) }
