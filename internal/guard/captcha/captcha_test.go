package captcha

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/fault"
)

var sale, buyer = uuid.New(), uuid.New()

// fortyTwo is the id of a picture whose answer is 42.
func fortyTwo(s *Service) string { return s.seal(Picture, sale, buyer, time.Now().Add(Lead+life), 42) }

func TestAnswerCountsHoweverItIsTyped(t *testing.T) {
	s := New(nil, "secret", time.Now)
	for _, typed := range []string{"42", " 42\n", "4 2", "４２", "４\u3000２", "042", "\u200e42"} {
		assert.NoError(t, s.Check(t.Context(), Picture, sale, buyer, Answer{fortyTwo(s), typed}), "%q", typed)
	}
}

func TestOnlyANumberUsesUpTheTry(t *testing.T) {
	s := New(nil, "secret", time.Now)
	id := fortyTwo(s)
	for _, try := range []struct {
		typed string
		want  error
	}{
		{"", errBlank}, {" \u3000", errBlank}, {"4O", errNoNumber}, {strings.Repeat("9", 30), errNoNumber},
		{"41", errWrong}, {"42", errUsed},
	} {
		assert.Equal(t, try.want, s.Check(t.Context(), Picture, sale, buyer, Answer{id, try.typed}), "%q", try.typed)
	}
}

func TestChallengeIsGoodOnlyForItsBuyerSaleKindAndInstallation(t *testing.T) {
	s := New(nil, "secret", time.Now)
	answer := Answer{fortyTwo(s), "42"}
	assert.Equal(t, errInvalid, s.Check(t.Context(), Picture, sale, uuid.New(), answer))
	assert.Equal(t, errInvalid, s.Check(t.Context(), Picture, uuid.New(), buyer, answer))
	assert.Equal(t, errInvalid, s.Check(t.Context(), ProofOfWork, sale, buyer, answer))
	assert.Equal(t, errInvalid, New(nil, "another", time.Now).Check(t.Context(), Picture, sale, buyer, answer))
	assert.Equal(t, errInvalid, s.Check(t.Context(), Picture, sale, buyer, Answer{"unknown", ""}))
	assert.NoError(t, s.Check(t.Context(), Picture|ProofOfWork, sale, buyer, answer))
}

func TestTryIsRememberedUntilTheChallengeExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(nil, "secret", time.Now)
		check := func(id string) error { return s.Check(t.Context(), Picture, sale, buyer, Answer{id, "42"}) }
		require.NoError(t, check(fortyTwo(s)))
		time.Sleep(remembered - time.Second) // The memory turns over just after the next try.
		id := fortyTwo(s)
		require.NoError(t, check(id))
		time.Sleep(Lead + life - time.Millisecond)
		assert.Equal(t, errUsed, check(id))
		time.Sleep(time.Millisecond)
		assert.Equal(t, errExpired, check(id))
	})
}

func TestSumsAreRightAndNoAnswerIsAGoodGuess(t *testing.T) {
	const sums = 9000
	seen := map[int]int{}
	for range sums {
		question, solution := newSum()
		var first, second int
		_, err := fmt.Sscanf(question, "%d%d=?", &first, &second)
		require.NoError(t, err, question)
		require.Equal(t, first+second, solution, question)
		seen[solution]++
	}
	for solution, times := range seen {
		assert.Less(t, times, sums/45, solution)
	}
}

func TestCrowdAskingForPicturesIsToldBusyAndThenServedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(nil, "secret", time.Now)
		for err := error(nil); err == nil; {
			err = s.cores.Take(t.Context())
		}
		answers := make(chan error, maxMakeWaiters+1)
		for range cap(answers) {
			go func() {
				_, err := s.Issue(t.Context(), Picture, sale, buyer, time.Now())
				answers <- err
			}()
		}
		synctest.Wait()
		assert.Len(t, answers, 1, "only the one with no room to wait is answered at once")
		for range cap(answers) {
			require.True(t, fault.Is(<-answers, fault.Busy))
		}

		s.cores.Release()
		challenge, err := s.Issue(t.Context(), Picture, sale, buyer, time.Now().Add(time.Minute))
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now().Add(time.Minute+life), challenge.ExpiresAt, 0)
	})
}
