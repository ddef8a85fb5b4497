package transport

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func hashOf(query string) string {
	return fmt.Sprintf(`{"persistedQuery":{"version":1,"sha256Hash":"%x"}}`, sha256.Sum256([]byte(query)))
}

func (f *fixture) getPersisted(query, extensions string) (status int, body string) {
	resp := f.send(http.MethodGet, url.Values{"query": {query}, "extensions": {extensions}}.Encode(), nil, "Accept", mediaGraphQLResponse)
	return resp.StatusCode, readAll(f.t, resp.Body)
}

func TestHashServesOnceItsTextHasBeenSent(t *testing.T) {
	f := newFixture(t)
	status, body := f.getPersisted("", hashOf("{token}"))
	equal(t, "status", status, http.StatusOK)
	equal(t, "miss", body, `{"errors":[{"message":"PersistedQueryNotFound","extensions":{"code":"PERSISTED_QUERY_NOT_FOUND"}}]}`)

	f.post(`{"query":"{token}","extensions":` + hashOf("{token}") + `}`)
	_, body = f.getPersisted("", hashOf("{token}"))
	equal(t, "hit", body, `{"data":{"token":""}}`)
}

func TestOnlyAValidQueryIsKeptAndOnlyUnderItsOwnHash(t *testing.T) {
	f := newFixture(t)
	for query, extensions := range map[string]string{
		"{lines}":   hashOf("{token}"),
		"{unknown}": hashOf("{unknown}"),
		"{token}":   strings.Replace(hashOf("{token}"), `"version":1`, `"version":2`, 1),
		"":          `{"persistedQuery":"hunter2"}`,
	} {
		status, body := f.getPersisted(query, extensions)
		equal(t, "status for "+query, status, http.StatusBadRequest)
		lacks(t, body, "hunter2")
	}
	for _, query := range []string{"{lines}", "{unknown}", "{token}"} {
		_, body := f.getPersisted("", hashOf(query))
		contains(t, body, codePersistedMiss)
	}
}

func TestPersistedMutationDoesNotRunByGET(t *testing.T) {
	f := newFixture(t)
	f.post(`{"query":"mutation{buy}","extensions":` + hashOf("mutation{buy}") + `}`)
	status, _ := f.getPersisted("", hashOf("mutation{buy}"))
	equal(t, "status", status, http.StatusMethodNotAllowed)
	equal(t, "purchases", f.bought.Load(), 1)
}

func TestPersistedQueriesAreBoundedInBytes(t *testing.T) {
	p, padding := newPersistedQueries(), strings.Repeat(" ", 200<<10)
	for i := range 2 * maxPersistedBytes / len(padding) {
		p.keep(fmt.Sprint(i, padding))
	}
	p.texts.CleanUp()
	held := 0
	for text := range p.texts.Values() {
		held += len(text)
	}
	if held == 0 || held > maxPersistedBytes {
		t.Errorf("%d bytes are held", held)
	}
}
