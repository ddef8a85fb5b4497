package transport

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"

	"seckill/internal/platform/cache"
	"seckill/internal/platform/fault"
)

// Apollo Client and urql know a miss by this code and this message, and then send the text.
const codePersistedMiss = "PERSISTED_QUERY_NOT_FOUND"

var (
	errPersistedMiss = fault.New(codePersistedMiss, "PersistedQueryNotFound")
	errPersistedForm = fault.New(fault.BadUserInput, "extensions.persistedQuery needs version 1 and a sha256Hash of 64 hex digits.")
	errPersistedHash = fault.New(fault.BadUserInput, "extensions.persistedQuery.sha256Hash is not the SHA-256 of the query.")
)

type queryHash = [sha256.Size]byte

// persistedQueries are an instance's automatic persisted queries. gqlgen's
// extension would also keep texts that are not valid operations.
type persistedQueries struct {
	texts cache.Cache[queryHash, string]
}

func newPersistedQueries() persistedQueries {
	const entryBytes = 256
	return persistedQueries{otter.Must(&otter.Options[queryHash, string]{
		MaximumWeight: maxPersistedBytes,
		Weigher:       func(_ queryHash, text string) uint32 { return uint32(entryBytes + len(text)) },
		Executor:      func(upkeep func()) { upkeep() },
		Logger:        &otter.NoopLogger{},
	})}
}

// resolve fills in the query of a request that has only its hash. It reports
// whether the request offers a text to keep.
func (p persistedQueries) resolve(params *graphql.RawParams) (offered bool, refusal *fault.Error) {
	extension := params.Extensions["persistedQuery"]
	if extension == nil {
		return false, nil
	}
	fields, _ := extension.(map[string]any)
	digits, _ := fields["sha256Hash"].(string)
	hash, err := hex.DecodeString(digits)
	if err != nil || len(hash) != sha256.Size || fmt.Sprint(fields["version"]) != "1" {
		return false, errPersistedForm
	}
	if params.Query != "" {
		if sha256.Sum256([]byte(params.Query)) != queryHash(hash) {
			return false, errPersistedHash
		}
		return true, nil
	}
	var found bool
	if params.Query, found = p.texts.GetIfPresent(queryHash(hash)); !found {
		return false, errPersistedMiss
	}
	return false, nil
}

// keep copies the text, which may be a slice of a whole request.
func (p persistedQueries) keep(query string) {
	p.texts.Set(sha256.Sum256([]byte(query)), strings.Clone(query))
}

func isPersistedMiss(resp *graphql.Response) bool {
	return len(resp.Errors) == 1 && resp.Errors[0].Extensions["code"] == codePersistedMiss
}
