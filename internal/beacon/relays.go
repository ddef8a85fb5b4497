package beacon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"seckill/ent/column"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

const (
	maxRelays = 10
	// patience bounds one round of asking all relays.
	patience     = 3 * time.Second
	maxReplySize = 16 << 10
)

var chainURL = regexp.MustCompile(`^([^?#]+)/([0-9a-fA-F]{64})/?$`)

var errNoChain = &fault.Error{
	Code: fault.Unavailable, RetryAfter: patience,
	Message: "No relay has given the beacon's chain yet, and a line needs it for its draw. Send the same call again.",
}

// Relays are the servers that a shop asks for rounds. A nil *Relays is a shop without a beacon.
type Relays struct {
	bases []string
	hash  string
	chain atomic.Pointer[column.Chain]
}

// New takes addresses like https://relay/<chain hash>, which must all name one chain. It calls nobody.
func New(addresses []string) (*Relays, error) {
	if len(addresses) == 0 {
		return nil, nil
	}
	if len(addresses) > maxRelays {
		return nil, fmt.Errorf("takes at most %d relays", maxRelays)
	}
	r := &Relays{}
	for _, address := range addresses {
		parts := chainURL.FindStringSubmatch(address)
		if _, err := text.URL("it", address, text.MaxURL); err != nil || parts == nil {
			return nil, errors.New("must be a relay's address and then the 64 digits of a chain's hash, such as https://relay.example/" + Quicknet)
		}
		hash := strings.ToLower(parts[2])
		if r.hash = cmp.Or(r.hash, hash); r.hash != hash {
			return nil, errors.New("names two chains; all relays must be given with the same hash")
		}
		r.bases = append(r.bases, parts[1])
	}
	return r, nil
}

// Chain returns the chain of new draws, which is zero without a beacon. It calls nobody, and fails until Learn has worked.
func (r *Relays) Chain() (column.Chain, error) {
	if r == nil {
		return column.Chain{}, nil
	}
	if known := r.chain.Load(); known != nil {
		return *known, nil
	}
	return column.Chain{}, errNoChain
}

// Learn asks for the chain unless it is known.
func (r *Relays) Learn(ctx context.Context) error {
	if r == nil || r.chain.Load() != nil {
		return nil
	}
	type info struct {
		PublicKey           string `json:"public_key"`
		Genesis             int64  `json:"genesis_time"`
		Period              int64
		GroupHash, SchemeID string
		Metadata            struct{ BeaconID string }
	}
	chain, err := askAll(ctx, r, r.hash+"/info", func(said info) (column.Chain, error) {
		chain := column.Chain{
			Hash: r.hash, PublicKey: strings.ToLower(said.PublicKey), GroupHash: strings.ToLower(said.GroupHash),
			BeaconID: said.Metadata.BeaconID, Period: said.Period, Genesis: said.Genesis,
		}
		if said.SchemeID != scheme {
			return chain, errors.New("the chain is not of the scheme " + scheme + ", which quicknet has")
		}
		return chain, VerifyChain(chain)
	})
	if err == nil {
		r.chain.Store(&chain)
	}
	return err
}

// Round is one that has been verified.
type Round struct {
	Signature  string
	Randomness []byte
}

// Fetch returns a draw's round from whichever relay first gives a true one. The chain may be another than that of new draws.
func (r *Relays) Fetch(ctx context.Context, of column.Beacon) (Round, error) {
	if r == nil {
		return Round{}, errors.New("the draw needs a relay of the chain " + of.Chain.Hash + "; set --beacon-url")
	}
	return askAll(ctx, r, fmt.Sprintf("%s/public/%d", of.Chain.Hash, of.Round), func(said struct{ Signature string }) (Round, error) {
		randomness, err := VerifyRound(of.Chain, of.Round, said.Signature)
		return Round{strings.ToLower(said.Signature), randomness}, err
	})
}

// askAll asks every relay at once, and returns the first reply that check takes.
func askAll[Reply, Checked any](ctx context.Context, r *Relays, path string, check func(Reply) (Checked, error)) (Checked, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	taken, errs := make(chan Checked, len(r.bases)), make([]error, len(r.bases))
	var asking sync.WaitGroup
	for i, base := range r.bases {
		asking.Go(func() {
			var reply Reply
			var checked Checked
			err := get(ctx, base+"/"+path, &reply)
			if err == nil {
				checked, err = check(reply)
			}
			if err != nil {
				errs[i] = fmt.Errorf("relay %d: %w", i+1, err)
				return
			}
			taken <- checked
			cancel()
		})
	}
	asking.Wait()
	if len(taken) > 0 {
		return <-taken, nil
	}
	return *new(Checked), errors.Join(errs...)
}

func get(ctx context.Context, address string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The address may hold a key for the relay.
		return failure.Err
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return json.NewDecoder(io.LimitReader(response.Body, maxReplySize)).Decode(into)
}
