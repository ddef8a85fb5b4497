package apptest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

// publishDraw is a shop that shows a draw two tickets at a time. If first is given, that is its first answer.
func publishDraw(t *testing.T, draw lineDraw, first ...string) (url string) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := int(calls.Add(1)); n <= len(first) {
			fmt.Fprint(w, first[n-1])
			return
		}
		var request struct{ Variables struct{ Offset int } }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		page, from := draw, request.Variables.Offset
		page.Tickets = draw.Tickets[min(from, len(draw.Tickets)):min(from+2, len(draw.Tickets))]
		assert.NoError(t, json.NewEncoder(w).Encode(vars{"data": vars{"sale": vars{"draw": page}}}))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestVerifyDraw(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	lined, empty := s.openLine(2), s.openLine(1)
	joinAll(lined, s.buyers(7))
	// A buyer has none of the shop's settings.
	outsider := newShopOn(t, "")
	verify := func(args ...string) exit {
		return s.run(outsider.command(append([]string{"verify-draw"}, args...)...))
	}
	early := verify(in.url, lined.id)
	draw := lined.startDraw()
	mine := draw.Tickets[4]

	s.step("an honest draw checks out, however its values were pasted", func(t *testing.T) {
		clean := verify(in.url+"/graphql", lined.id, "--ticket", mine, "--seed-hash", draw.SeedHash)
		assert.Zero(t, clean.code, clean.stderr)
		assert.Contains(t, clean.stdout, "Tickets: 7.\nYour ticket was drawn as number 5.\nThe hash is the one that you noted.")
		assert.Contains(t, clean.stdout, "This draw has no beacon.")
		assert.Equal(t, clean, verify(" "+in.url, `"`+lined.id+`"`, "--ticket", strings.ToUpper(mine)+"\n",
			"--seed-hash", strings.ToUpper(draw.SeedHash[:32])+"\n"+draw.SeedHash[32:]))

		empty.startDraw()
		assert.Contains(t, verify(in.url, empty.id).stdout, "Tickets: 0.")
		left, err := os.ReadDir(outsider.dir)
		require.NoError(t, err)
		assert.Empty(t, left, "it needs no database")
	})

	s.step("a shop that is busy is asked again", func(t *testing.T) {
		busy := publishDraw(t, draw, `{"errors":[{"message":"Later.","extensions":{"code":"BUSY"}}]}`)
		assert.Contains(t, verify(busy, lined.id).stdout, "Tickets: 7.")
	})

	s.step("a tampered answer is caught", func(t *testing.T) {
		otherSeed := sha256.Sum256([]byte("a seed that suits the shop"))
		otherHash := sha256.Sum256(otherSeed[:])
		for problem, tamper := range map[string]func(d *lineDraw){
			"2 of 7 tickets are not where the key puts them. Number 2 is " + mine: func(d *lineDraw) { d.Tickets[1], d.Tickets[4] = mine, d.Tickets[1] },
			"Ticket " + mine + " is not in the draw":                              func(d *lineDraw) { d.Tickets = slices.Delete(d.Tickets, 4, 5) },
			"1 entries of the list repeat a ticket":                               func(d *lineDraw) { d.Tickets = slices.Insert(d.Tickets, 0, d.Tickets[0]) },
			"but the published hash is " + draw.SeedHash:                          func(d *lineDraw) { d.Seed = hex.EncodeToString(otherSeed[:]) },
			"but you noted " + draw.SeedHash: func(d *lineDraw) {
				d.Seed, d.SeedHash, d.Tickets = hex.EncodeToString(otherSeed[:]), hex.EncodeToString(otherHash[:]), []string{mine}
			},
			`ticket number 3, "teapot", is not a UUID`: func(d *lineDraw) { d.Tickets[2] = "teapot" },
			"seed must be 64 hex digits":               func(d *lineDraw) { d.Seed = d.Seed[2:] },
		} {
			tampered := draw
			tampered.Tickets = slices.Clone(draw.Tickets)
			tamper(&tampered)
			got := verify(publishDraw(t, tampered), lined.id, "--ticket", mine, "--seed-hash", draw.SeedHash)
			assert.Equal(t, 1, got.code, problem)
			assert.Contains(t, got.stdout+got.stderr, problem)
			assert.NotContains(t, got.stdout, "checks out")
		}
	})

	s.step("what cannot be checked says why", func(t *testing.T) {
		otherFirstPage := fmt.Sprintf(`{"data":{"sale":{"draw":{"seedHash":%q,"seed":%[1]q,"drawnAt":"2030-01-01T00:00:00Z","tickets":[%q]}}}}`, draw.SeedHash, mine)
		for problem, got := range map[string]exit{
			"has not taken place; note its seed hash, " + draw.SeedHash: early,
			"it is first come, first served":                            verify(in.url, s.openSale(1).id),
			"has no approved sale":                                      verify(in.url, nobodysID),
			"is not GraphQL":                                            verify(in.url+"/healthz", lined.id),
			"changed the seed or its hash after ticket number 1":        verify(publishDraw(t, draw, otherFirstPage), lined.id),
			`\x1b[2J`: verify(publishDraw(t, draw, `{"errors":[{"message":"\u001b[2J"}]}`), lined.id),
		} {
			assert.Equal(t, 1, got.code, problem)
			assert.Contains(t, got.stderr, problem)
		}
		for problem, got := range map[string]exit{
			"is not a URL":                      verify("teapot", lined.id),
			"is not a sale's id":                verify(in.url, "teapot"),
			"is not a time with a zone":         verify(in.url, lined.id, "--tickets-hash", draw.TicketsHash, "--noted-at", "10:00"),
			"needs the --tickets-hash":          verify(in.url, lined.id, "--noted-at", "2030-01-01T10:00:00Z"),
			"--chain must be 64 hex digits":     verify(in.url, lined.id, "--chain", "quicknet"),
			"is not a ticket":                   verify(in.url, lined.id, "--ticket", "7"),
			"--seed-hash must be 64 hex digits": verify(in.url, lined.id, "--seed-hash", "abc"),
		} {
			assert.Equal(t, 2, got.code, problem)
			assert.Contains(t, got.stderr, problem)
		}
	})
}
