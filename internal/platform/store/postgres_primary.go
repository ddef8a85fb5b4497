package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/lib/pq"
)

// The reasons for which a server takes no writes.
const (
	isStandby        = "is a standby"
	isFrozen         = "is frozen by default_transaction_read_only"
	isFrozenForLogin = isFrozen + ", which is set for the database or the role"
)

// readOnlySQL returns one of those reasons, and no row on a server that takes writes. The parameters that a server
// reports when connecting will not do, because a pooler answers with those that it once saw. ALTER DATABASE and
// ALTER ROLE do not reach a session that is open, so they are read from the catalog, the one that would win first.
const readOnlySQL = `SELECT reason FROM (SELECT CASE
	WHEN pg_is_in_recovery() THEN '` + isStandby + `'
	WHEN (SELECT split_part(entry, '=', 2)::boolean FROM pg_db_role_setting, unnest(setconfig) AS entry
		WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
			AND setrole IN (0, to_regrole(quote_ident(session_user))::oid) AND starts_with(entry, 'default_transaction_read_only=')
		ORDER BY setrole DESC, setdatabase DESC LIMIT 1) THEN '` + isFrozenForLogin + `'
	WHEN current_setting('default_transaction_read_only')::boolean THEN '` + isFrozen + `'
	END AS reason OFFSET 0) AS server WHERE reason IS NOT NULL`

// sessionReadOnlySQL is readOnlySQL without the catalog, which costs more than a small read does.
const sessionReadOnlySQL = `SELECT WHERE pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean`

// endFrozenSessionSQL ends a session that began under an ALTER DATABASE or ALTER ROLE which has since been undone.
// It would stay read-only for as long as a pooler kept it.
const endFrozenSessionSQL = `SELECT pg_terminate_backend(pg_backend_pid()) FROM pg_settings
	WHERE name = 'default_transaction_read_only' AND setting = 'on' AND source IN ('global', 'database', 'user', 'database user')`

// servers finds the primary among the servers of a URL.
type servers struct {
	configs []pq.Config
	dialer  dialer
	// onlyReads lets a frozen server stand in for the primary, and failing that a standby.
	onlyReads bool
	// last is where the primary was last found. The search starts there, so that a lost host delays only one connection.
	last atomic.Int64
}

func newServers(target postgresTarget, access Access) *servers {
	s := &servers{dialer: dialer{target.keepAlive}, onlyReads: !access.writes()}
	config := target.config
	secondary := []pq.TargetSessionAttrs{pq.TargetSessionAttrsReadOnly, pq.TargetSessionAttrsStandby, pq.TargetSessionAttrsPreferStandby}
	if s.onlyReads && slices.Contains(secondary, config.TargetSessionAttrs) {
		// The URL asks to spare the primary, and the driver chooses as it says.
		s.configs = []pq.Config{config}
		return s
	}
	config.TargetSessionAttrs, config.Multi = pq.TargetSessionAttrsAny, nil
	s.configs = []pq.Config{config}
	for _, other := range target.config.Multi {
		config.Host, config.Hostaddr, config.Port = other.Host, other.Hostaddr, other.Port
		s.configs = append(s.configs, config)
	}
	return s
}

// find returns a connection to the server to use, and how it was made.
func (s *servers) find(ctx context.Context) (pqConn, pq.Config, error) {
	var problems []error
	standIn, first := -1, int(s.last.Load())
	for i := range s.configs {
		at := (first + i) % len(s.configs)
		config := s.configs[at]
		opened, reason, err := s.ask(ctx, config)
		if err == nil && reason == "" {
			s.last.Store(int64(at))
			return opened, config, nil
		}
		if err == nil {
			if err = errors.New("the server " + reason); standIn < 0 || reason != isStandby {
				standIn = at
			}
		}
		if len(s.configs) > 1 {
			err = fmt.Errorf("%s:%d: %w", config.Host, config.Port, err)
		}
		problems = append(problems, err)
	}
	if !s.onlyReads || standIn < 0 {
		return nil, pq.Config{}, errors.Join(problems...)
	}
	opened, err := s.connect(ctx, s.configs[standIn])
	return opened, s.configs[standIn], err
}

// ask returns a connection to a server that takes writes, or else the reason for which it takes none.
func (s *servers) ask(ctx context.Context, config pq.Config) (opened pqConn, reason string, err error) {
	if opened, err = s.connect(ctx, config); err != nil {
		return nil, "", err
	}
	if reason, err = whyReadOnly(ctx, opened); err == nil && reason == "" {
		return opened, "", nil
	}
	if reason == isFrozen {
		_, _ = opened.ExecContext(ctx, endFrozenSessionSQL, nil)
	}
	_ = opened.Close()
	return nil, reason, err
}

func (s *servers) connect(ctx context.Context, config pq.Config) (pqConn, error) {
	plain, err := pq.NewConnectorConfig(config)
	if err != nil {
		return nil, err
	}
	plain.Dialer(s.dialer)
	opened, err := plain.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return opened.(pqConn), nil
}

func whyReadOnly(ctx context.Context, opened pqConn) (string, error) {
	rows, err := opened.QueryContext(ctx, readOnlySQL, nil)
	if err != nil {
		return "", err
	}
	row := make([]driver.Value, 1)
	if err = rows.Next(row); errors.Is(err, io.EOF) {
		err = nil
	}
	reason, _ := row[0].(string)
	return reason, errors.Join(err, rows.Close())
}
