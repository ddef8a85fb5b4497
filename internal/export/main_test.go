package export_test

import (
	"testing"

	"seckill/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
