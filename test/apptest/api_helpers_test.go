package apptest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

// nobodysID is well formed, and names nothing.
const nobodysID = "0198c0de-0000-7000-8000-000000000000"

// step runs a subtest on a shop that it shares with the steps before and after.
func (s *shop) step(name string, test func(t *testing.T)) {
	outer := s.t
	reportTo := func(t *testing.T) {
		s.t = t
		for _, in := range s.instances {
			in.t = t
		}
	}
	outer.Run(name, func(t *testing.T) {
		reportTo(t)
		defer reportTo(outer)
		test(t)
	})
}

// onBothSetups runs test on the smallest installation and on the full one.
func onBothSetups(t *testing.T, test func(s *shop, in *instance)) {
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		s := newShopOn(t, migrated.SQLitePath(t))
		test(s, s.serve())
	})
	t.Run("Postgres and Redis", func(t *testing.T) {
		t.Parallel()
		s := newShop(t)
		test(s, s.serve())
	})
}

// objection is the top-level error or the user error of a call, and the zero value if it has neither.
func (c client) objection(query string, variables vars) userError {
	c.in.t.Helper()
	r, err := c.send(query, variables)
	require.NoError(c.in.t, err)
	if len(r.Errors) > 0 {
		e := r.Errors[0]
		return userError{Code: e.Extensions.Code, Field: e.Extensions.Field, Message: e.Message}
	}
	payload, _ := decode[refusals](r) // A root field that is no payload has no refusals.
	return payload.refusal()
}

type listPage struct {
	Nodes    []struct{ ID string }
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

const listFields = `{ nodes { id } pageInfo { hasNextPage endCursor } }`

// list reads a root list to its end, two rows a page. Arguments are further ones, as literals.
func (c client) list(field, arguments string) []string {
	c.in.t.Helper()
	query := `query($after: String) { ` + field + `(first: 2, after: $after ` + arguments + `) ` + listFields + ` }`
	return readPages(c.in.t, func(after vars) listPage { return must[listPage](c, query, after) })
}

func readPages(t *testing.T, read func(after vars) listPage) []string {
	t.Helper()
	var ids []string
	for after := (vars{}); ; {
		p := read(after)
		for _, node := range p.Nodes {
			require.NotContains(t, ids, node.ID, "a row came twice")
			ids = append(ids, node.ID)
		}
		if !p.PageInfo.HasNextPage {
			return ids
		}
		after["after"] = p.PageInfo.EndCursor
	}
}
