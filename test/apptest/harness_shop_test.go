package apptest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/inprocess"
	"seckill/test/testenv/migrated"
)

const (
	secret   = "a secret for tests, long enough to be accepted"
	password = "correct horse battery"
)

// shop is one installation: a database, perhaps a Redis, and the instances that serve them.
type shop struct {
	t           *testing.T
	databaseURL string
	redis       *testenv.Redis // nil if the shop has none
	dir         string
	instances   []*instance
	// wrapper, if set, is a command that runs the program.
	wrapper []string
	// binary, if set, is run in place of the program.
	binary string

	phonesUsed    int
	operatorToken string
}

// newShop has a Postgres database and a Redis server to itself.
func newShop(t *testing.T) *shop {
	t.Helper()
	return newShopOn(t, migrated.PostgresURL(t)).withRedis()
}

// newShopOn has the given database and no Redis.
func newShopOn(t *testing.T, databaseURL string) *shop {
	return &shop{t: t, databaseURL: databaseURL, dir: t.TempDir()}
}

func (s *shop) withRedis() *shop {
	s.t.Helper()
	s.redis = testenv.OwnRedis(s.t)
	return s
}

// withAndWithoutRedis runs test twice on Postgres: through the gate, and through the fallback.
func withAndWithoutRedis(t *testing.T, test func(t *testing.T, s *shop)) {
	t.Run("with Redis", func(t *testing.T) {
		t.Parallel()
		test(t, newShop(t))
	})
	t.Run("without Redis", func(t *testing.T) {
		t.Parallel()
		test(t, newShopOn(t, migrated.PostgresURL(t)))
	})
}

// with is command with other settings, each as NAME=value.
func (s *shop) with(env []string, args ...string) *exec.Cmd {
	return s.program().With(env...).Command(context.Background(), args...)
}

func (s *shop) settings() inprocess.Settings {
	settings := inprocess.Settings{"SECKILL_SECRET=" + secret, "SECKILL_REGISTER=true", "SECKILL_DATABASE_URL=" + s.databaseURL}
	if s.redis != nil {
		return settings.With("SECKILL_REDIS_URL=" + s.redis.URL())
	}
	return settings
}

// program has the shop's settings.
func (s *shop) program() testenv.Program {
	p := program.With("GORACE=atexit_sleep_ms=0").With(s.settings()...)
	p.Binary, p.Dir, p.Wrapper = cmp.Or(s.binary, p.Binary), s.dir, s.wrapper
	return p
}

func (s *shop) command(args ...string) *exec.Cmd { return s.with(nil, args...) }

// exit is how a command ended.
type exit struct {
	code           int
	stdout, stderr string
}

// run runs a command to its end, whatever its exit code.
func (s *shop) run(cmd *exec.Cmd) exit {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	process, err := testenv.StartProcess(cmd)
	require.NoError(s.t, err)
	defer process.Kill()
	receive(s.t, process.Exited(), strings.Join(cmd.Args, " "))
	require.NotRegexp(s.t, crashReport, stderr.String())
	return exit{process.ExitCode(), stdout.String(), stderr.String()}
}

// mustRun returns the output of a command that has to succeed.
func (s *shop) mustRun(cmd *exec.Cmd) string {
	s.t.Helper()
	e := s.run(cmd)
	require.Zero(s.t, e.code, "seckill %s:\n%s%s", strings.Join(cmd.Args[1:], " "), e.stdout, e.stderr)
	return e.stdout
}

func (s *shop) audit() {
	s.t.Helper()
	_, err := s.settings().Run(s.t.Context(), "", "audit")
	require.NoError(s.t, err)
}

// newPhone returns a mobile number that the shop has not seen.
func (s *shop) newPhone() string {
	s.phonesUsed++
	return fmt.Sprintf("+86139%08d", s.phonesUsed)
}

// addUser makes a buyer, merchant or operator who can log in with the phone returned.
func (s *shop) addUser(role string) (phone string) {
	s.t.Helper()
	phone = s.newPhone()
	require.NoError(s.t, s.settings().AddUser(s.t.Context(), phone, role, password))
	return phone
}

// user makes a user with the role, and logs them in.
func (s *shop) user(role string) client {
	s.t.Helper()
	return s.running()[0].login(s.addUser(role))
}

// operator is always the same user, at an instance that is running.
func (s *shop) operator() client {
	s.t.Helper()
	if s.operatorToken == "" {
		s.operatorToken = s.user("operator").token
	}
	return s.running()[0].as(s.operatorToken)
}

// buyers makes n new buyers, dealt out in turn to the instances that are running.
func (s *shop) buyers(n int) []client {
	s.t.Helper()
	printed, err := s.settings().Run(s.t.Context(), "", "users", "generate", fmt.Sprint("--count=", n))
	require.NoError(s.t, err)
	tokens := strings.Fields(printed)
	require.Len(s.t, tokens, n)
	instances := s.running()
	buyers := make([]client, n)
	for i, token := range tokens {
		buyers[i] = instances[i%len(instances)].as(token)
	}
	return buyers
}

func (s *shop) buyer() client {
	s.t.Helper()
	return s.buyers(1)[0]
}

func (s *shop) running() []*instance {
	s.t.Helper()
	running := slices.DeleteFunc(slices.Clone(s.instances), (*instance).exited)
	require.NotEmpty(s.t, running, "no instance is running")
	return running
}
