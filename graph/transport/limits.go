package transport

import "time"

// Limits on size and number.
const (
	// maxRequestBytes bounds a POST body and a WebSocket message.
	maxRequestBytes = 256 << 10
	// maxImportBytes bounds the POST body of a caller who may import. JSON can double a table of 4 MiB.
	maxImportBytes = 8 << 20
	// maxQueryStringBytes is well under the server's limit on headers, whose refusal explains nothing.
	maxQueryStringBytes = 32 << 10
	// maxPersistedBytes bounds the texts of persisted queries together.
	maxPersistedBytes = 16 << 20
	// maxPreparedBytes bounds the answers that are kept for repeating, and maxPreparedAnswerBytes each of them.
	maxPreparedBytes, maxPreparedAnswerBytes = 16 << 20, 256 << 10
	// maxJSONDepth bounds nesting, because the decoder recurses and rereads a value at each level.
	maxJSONDepth = 32
	// maxSocketOperations is how many operations one socket may have open.
	maxSocketOperations = 100
	// maxSocketWorkers also counts operations that the client has cancelled but
	// whose resolvers still run. The margin lets a client replace all of them at once.
	maxSocketWorkers = 2 * maxSocketOperations
	// maxOperationIDBytes bounds the id that a socket keeps and repeats for each operation.
	maxOperationIDBytes = 128
	// maxPooledBytes keeps one large request from pinning its buffer in the pool.
	maxPooledBytes = 32 << 10
	// smallResponseBytes is what net/http buffers whole and measures by itself.
	smallResponseBytes = 2 << 10
)

// timeouts are the limits on time. A test can shorten them.
type timeouts struct {
	// A client may take body to send a request's body, and write to accept one response, event or message.
	body, write time.Duration
	// A socket may take init to send connection_init, pong to answer a ping, and close to answer our close frame.
	init, pong, close time.Duration
	// keepAlive paces socket pings and event stream comments. Proxies commonly cut a connection that is quiet for 30 seconds.
	keepAlive time.Duration
}

func defaultTimeouts() timeouts {
	const long = 10 * time.Second
	return timeouts{body: long, write: long, init: 5 * time.Second, pong: long, close: time.Second, keepAlive: long}
}
