package logs

import (
	"bytes"
	"io"
	"log/slog"
	"sync"
	"time"

	"seckill/internal/platform/metrics"
)

const (
	// maxAnswerBytes is the backlog at which answers are dropped. The rest of maxBytes is for other lines, so that a crowd hides no error.
	maxAnswerBytes = 4 << 20
	maxBytes       = maxAnswerBytes + 1<<20
	// gatherFor lets a crowd's lines share a write.
	gatherFor = 10 * time.Millisecond
	// closePatience bounds how long a program that is stopping waits for the reader of its log.
	closePatience = 2 * time.Second
)

// Queue stands between the log and a reader who may be slow. It drops a line rather than make its writer wait.
type Queue struct {
	// Log is for everything but answers.
	Log     *slog.Logger
	Answers slog.Handler

	wake, closing, closed chan struct{}

	mu      sync.Mutex
	pending []byte
	dropped int
}

// NewQueue starts to write to out. Its owner must call Close.
func NewQueue(out io.Writer, format Format) *Queue {
	q := &Queue{wake: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{})}
	q.Log, q.Answers = format.Logger(inlet{q, maxBytes}), format.Logger(inlet{q, maxAnswerBytes}).Handler()
	go q.run(out, format.Logger(out))
	return q
}

// inlet takes whole lines, while the backlog stays within limit.
type inlet struct {
	queue *Queue
	limit int
}

func (in inlet) Write(line []byte) (int, error) {
	q := in.queue
	q.mu.Lock()
	if len(q.pending)+len(line) <= in.limit {
		q.pending = append(q.pending, line...)
	} else {
		q.dropped++
		metrics.DroppedLines.Inc()
	}
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return len(line), nil
}

func (q *Queue) run(out io.Writer, direct *slog.Logger) {
	defer close(q.closed)
	var lines []byte
	for last := false; !last; {
		select {
		case <-q.wake:
			time.Sleep(gatherFor)
		case <-q.closing:
			last = true
		}
		q.mu.Lock()
		dropped := q.dropped
		lines, q.pending, q.dropped = q.pending, lines[:0], 0
		q.mu.Unlock()
		if len(lines) > 0 {
			written, _ := out.Write(lines)
			lost := bytes.Count(lines[written:], []byte{'\n'})
			metrics.DroppedLines.Add(float64(lost))
			dropped += lost
		}
		if dropped > 0 {
			direct.Warn("log lines were dropped", "lines", dropped)
		}
	}
}

// Close writes what is left. A write that is stuck cannot be interrupted, and is left to end with the process.
func (q *Queue) Close() {
	close(q.closing)
	select {
	case <-q.closed:
	case <-time.After(closePatience):
	}
}
