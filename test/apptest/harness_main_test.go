package apptest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"seckill/internal/cli"
	"seckill/test/testenv"
)

const programName = "seckill"

// program is this test binary under the program's name. It needs no build, and has the race detector if the tests have it.
var program testenv.Program

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == programName {
		os.Exit(cli.Main(os.Args[1:]))
	}
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	dir, remove, err := testenv.TempDir("apptest")
	if err != nil {
		return 1, err
	}
	defer remove()
	program = testenv.Program{Binary: filepath.Join(dir, programName), Dir: dir}
	if err := os.Symlink(self, program.Binary); err != nil {
		return 1, err
	}
	return testenv.Run(m), nil
}
