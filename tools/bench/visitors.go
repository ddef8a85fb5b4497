package main

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"github.com/google/uuid"
	"github.com/lib/pq"

	"seckill/internal/apiclient"
)

const (
	// maxVisitors is within the addresses of 100.64.0.0/10, from which visitors are said to come.
	maxVisitors = 4_000_000

	// An id is one of these, followed by a row's number in twelve hex digits.
	visitorIDs = "01900000-0000-7000-8000-"
	sessionIDs = "01900000-0000-7000-9000-"
	// scatter is a prime. People do not come back in the order in which they logged in.
	scatter = 2_654_435_761
)

// visitors is a number of buyers who logged in some time ago, and so hold only a refresh token.
// All that is theirs follows from a visitor's number, so that a million take no memory.
type visitors int

// addVisitors writes the rows itself, as no command makes a million such sessions quickly.
func (s *shop) addVisitors(ctx context.Context, count int) (visitors, error) {
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO users (id, nickname, role, registered_at)
		SELECT ($2 || lpad(to_hex(n), 12, '0'))::uuid, 'Visitor ' || n, 'BUYER', now() FROM generate_series(0, $1 - 1) AS n`, count, visitorIDs)
	if err == nil {
		_, err = s.db.ExecContext(ctx, `
			INSERT INTO sessions (id, user_id, refresh_hash, expires_at)
			SELECT id, ($2 || digits)::uuid, sha256(uuid_send(id) || uuid_send(id) || uuid_send(id)), now() + interval '1 day'
			FROM generate_series(0, $1 - 1) AS n, lpad(to_hex(n), 12, '0') AS digits, CAST($3 || digits AS uuid) AS id`, count, visitorIDs, sessionIDs)
	}
	for _, tidy := range []string{"VACUUM ANALYZE users, sessions", "CHECKPOINT"} {
		if err == nil {
			_, err = s.db.ExecContext(ctx, tidy)
		}
	}
	return visitors(count), err
}

func (v visitors) id(prefix string, i int) string {
	return fmt.Sprintf("%s%012x", prefix, i*scatter%int(v))
}

func (v visitors) userID(i int) string { return v.id(visitorIDs, i) }

// refreshToken is the session's id, and that twice more as its secret.
func (v visitors) refreshToken(i int) string {
	session := uuid.MustParse(v.id(sessionIDs, i))
	return base64.RawURLEncoding.EncodeToString(slices.Repeat(session[:], 3))
}

// checkRenewal reads the answer to a visitor's renewal.
func (v visitors) checkRenewal(i int, response apiclient.Response) (apiclient.Session, error) {
	session, err := apiclient.ReadSession(response)
	if err != nil || session.User.ID != v.userID(i) || session.RefreshToken == v.refreshToken(i) {
		return session, wrongAnswer(i, response, "new tokens for their own session")
	}
	return session, nil
}

// checkStored fails unless Postgres has the refresh token of each session.
func (s *shop) checkStored(ctx context.Context, sessions []apiclient.Session) error {
	hashes := make([][]byte, len(sessions))
	for i, session := range sessions {
		token, err := base64.RawURLEncoding.DecodeString(session.RefreshToken)
		if err != nil {
			return fmt.Errorf("the refresh token of visitor %d: %w", i, err)
		}
		hash := sha256.Sum256(token)
		hashes[i] = hash[:]
	}
	var stored int
	err := s.db.QueryRowContext(ctx, `SELECT count(*) FROM sessions WHERE refresh_hash = ANY($1)`, pq.Array(hashes)).Scan(&stored)
	if err == nil && stored != len(sessions) {
		err = fmt.Errorf("%d sessions were renewed, but Postgres has the new tokens of %d", len(sessions), stored)
	}
	return err
}

// checkLook reads the answer to a look by someone who has nothing in the sale.
func checkLook(i int, userID string, response apiclient.Response) error {
	if standing, err := apiclient.ReadStanding(response); err != nil || standing != (apiclient.Standing{UserID: userID, Allowance: 1}) {
		return wrongAnswer(i, response, "their own id, an allowance of 1 and no order")
	}
	return nil
}

func addressOf(visitor int) string {
	var address [4]byte
	binary.BigEndian.PutUint32(address[:], 100<<24|64<<16+uint32(visitor))
	return netip.AddrFrom4(address).String()
}

// from returns the request as a balancer passes it on for a visitor.
func from(visitor int, request apiclient.Request) apiclient.Request {
	return request.With("X-Forwarded-For", addressOf(visitor))
}
