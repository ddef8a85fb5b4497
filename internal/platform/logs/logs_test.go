package logs

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAValidTraceparentIsNamed(t *testing.T) {
	const trace, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	const ids = "-" + trace + "-" + parent + "-01"
	for sent, want := range map[string]string{
		"00" + ids: "00" + ids, "01" + ids + "-any text": "01" + ids,
		"": "", "ff" + ids: "", "00" + ids + "-more": "", "01" + ids + "x": "", "00" + strings.ToUpper(ids): "", "0" + ids: "",
		"00-" + strings.Repeat("0", 32) + "-" + parent + "-01": "", "00-" + trace + "-" + strings.Repeat("0", 16) + "-01": "",
	} {
		assert.Equal(t, want, traceparent([]string{sent}), sent)
	}
	assert.Empty(t, traceparent([]string{"00" + ids, "00" + ids}))

	var out bytes.Buffer
	request := &http.Request{Header: http.Header{RequestIDHeader: {"r1"}, "Traceparent": {"00" + ids}}}
	JSON.Logger(&out).Info("slow", Request(request), Request(nil), slog.Duration("took", 2*time.Second))
	assert.Contains(t, out.String(), `"msg":"slow","request":"r1","traceparent":"00`+ids+`","took":"2s"}`)
}

func TestAStuckReaderBlocksNobodyAndIsToldWhatItMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const sent = 12_000
		reader, writer := io.Pipe()
		queue := NewQueue(writer, JSON)
		queue.Log.Info("first")
		time.Sleep(2 * gatherFor)
		for range sent {
			slog.New(queue.Answers).Info("answer", "padding", strings.Repeat("x", 500))
		}
		queue.Log.Error("failure", "padding", strings.Repeat("x", 1000))
		go func() {
			queue.Close()
			_ = writer.Close()
		}()

		seen, dropped := map[string]int{}, 0
		for lines := json.NewDecoder(reader); lines.More(); {
			var line struct {
				Msg   string
				Lines int
			}
			require.NoError(t, lines.Decode(&line))
			seen[line.Msg]++
			dropped += line.Lines
		}
		assert.Positive(t, dropped)
		assert.Equal(t, map[string]int{"first": 1, "answer": sent - dropped, "failure": 1, "log lines were dropped": 1}, seen)
	})
}

func TestCloseGivesUpOnAReaderWhoNeverReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		defer reader.Close()
		queue, began := NewQueue(writer, JSON), time.Now()
		queue.Log.Info("unread")
		queue.Close()
		assert.Equal(t, closePatience, time.Since(began))
	})
}
