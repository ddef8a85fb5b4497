package sim

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"seckill/test/check"
)

const (
	// maxTries is how often a caller sends a call whose outcome stays open.
	maxTries = 4
	// patience is longer than any call may take.
	patience = time.Minute
	// slow is the slowness of a call that others are to overtake.
	slow = 120 * time.Millisecond
)

type vars = map[string]any

// request is a call before it is sent. Its Call says what it is about.
type request struct {
	check.Call
	args vars
	// more has fields to read besides the usual ones, by type.
	more map[string]string
	// once keeps a call that is not safe to repeat from being sent again.
	once bool
	// made adds to the history what a call that succeeded has made.
	made func(*check.Call, reply)
}

// call sends a request until its outcome is known, and now and then once more. by is nil for a visitor.
func (a *actor) call(by *session, r request) (told reply) {
	if by != nil {
		r.Caller, r.Session = by.account, by.name
	}
	body, err := json.Marshal(vars{"query": a.api.operation(cmp.Or(r.Via, r.Field), r.args, r.more), "variables": r.args})
	a.must(err)
	for range maxTries {
		told = a.send(by, r, body)
		if r.once || (!told.call.Undecided() && (a.calm || !a.chance(4))) {
			break
		}
		a.pause(a.between(50*time.Millisecond, 900*time.Millisecond))
	}
	if by != nil && told.call.Code == "UNAUTHENTICATED" {
		by.ended = true
	}
	return told
}

// send is one try, which may be slow, lose its reply or be hung up on.
func (a *actor) send(by *session, r request, body []byte) (told reply) {
	troubled := !a.calm && a.api.isMutation(r.Field)
	var slowness, hangUp time.Duration
	if troubled && a.chance(35) {
		if slowness = slow; a.chance(6) {
			hangUp = a.between(time.Millisecond, 3*slow)
		}
	}
	lost := troubled && a.chance(4)
	header := http.Header{}
	if by != nil {
		header.Set("Authorization", "Bearer "+by.token)
	}

	c := r.Call
	c.Sent = a.now()
	_, answer := a.request(http.MethodPost, "/graphql", header, body, slowness, hangUp)
	if c.Answered = a.now(); answer == nil || lost {
		c.Code = check.NoAnswer
	} else if told, c.Code = a.read(r.Field, answer); c.Code == "" {
		a.note(&c, told)
	}
	if c.Succeeded() && r.made != nil {
		r.made(&c, told)
	}
	a.history.Calls = append(a.history.Calls, c)
	a.learn(c)
	told.call = c
	return told
}

// read returns a reply, or the code of its top-level error.
func (a *actor) read(field string, answer []byte) (reply, string) {
	var response struct {
		Data struct {
			reply
			Payload *reply
		}
		Errors []struct {
			Message    string
			Path       []any
			Extensions struct{ Code string }
		}
	}
	a.must(json.Unmarshal(answer, &response))
	if len(response.Errors) == 0 {
		return cmp.Or(response.Data.Payload, &response.Data.reply).single(), ""
	}
	failure := response.Errors[0]
	if failure.Extensions.Code == "" || failure.Extensions.Code == "BAD_USER_INPUT" {
		a.must(fmt.Errorf("%s: %s", field, failure.Message))
	}
	if len(failure.Path) > 1 && failure.Extensions.Code != "INTERNAL" {
		// The call has run, and a part of its reply could not be read.
		return reply{}, check.NoAnswer
	}
	return reply{}, failure.Extensions.Code
}

// request sends a request to the shop on a connection of its own. Without an answer, the body is nil.
func (a *actor) request(method, path string, header http.Header, body []byte, slowness, hangUp time.Duration) (status int, answer []byte) {
	request, err := http.NewRequest(method, "http://"+shopAddress+path, bytes.NewReader(body))
	a.must(err)
	request.Header, request.Close = header, true
	header.Set("Content-Type", "application/json")
	if a.instance == nil {
		return 0, nil
	}
	conn, err := a.network.dial(shopAddress, a.scheduler.newTask(slowness))
	a.must(err)
	a.instance.conns = append(a.instance.conns, conn)
	if hangUp > 0 {
		a.spawn(func(a *actor) {
			a.pause(hangUp)
			_ = conn.Close()
		})
	}

	var response *http.Response
	if err = errors.Join(conn.SetDeadline(time.Now().Add(patience)), request.Write(conn)); err == nil {
		response, err = http.ReadResponse(bufio.NewReader(conn), request)
	}
	if err == nil {
		answer, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
	}
	_ = conn.Close()
	a.pause(0)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		a.history.Crashes = append(a.history.Crashes, fmt.Sprintf("it never answered %s", body))
	}
	if err != nil {
		return 0, nil
	}
	return response.StatusCode, answer
}
