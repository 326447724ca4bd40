package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ulika/internal/sys/disk"
)

// together is how soon after another a tool call must come to wait for it. So new and
// take, sent in one go, run in order, while a long done does not hold up a sub-agent's later call.
const together = time.Second

// A connection carries JSON-RPC, one message or batch a line. The SDK's own would end
// the session at a bad line, run calls in any order, and drop those in hand when the input ends.
type connection struct {
	in       io.Reader
	out      io.Writer
	incoming chan jsonrpc.Message
	ended    context.Context //nolint:containedctx // the connection's lifetime
	end      context.CancelCauseFunc

	latest *call          // the latest tool call; only listen uses it
	owed   sync.WaitGroup // the replies to write before ending

	writing sync.Mutex
	mu      sync.Mutex // guards pending, and each answer
	pending map[jsonrpc.ID]*call
}

// A call is a request that has no reply yet.
type call struct {
	answer    *answer
	came      time.Time
	cancelled atomic.Bool
	done      chan struct{}
}

// An answer gathers the replies to one line.
type answer struct {
	batch   bool
	missing int
	replies [][]byte
}

func newConnection(ctx context.Context, in io.Reader, out io.Writer) *connection {
	c := &connection{in: in, out: out, incoming: make(chan jsonrpc.Message), pending: map[jsonrpc.ID]*call{}}
	c.ended, c.end = context.WithCancelCause(ctx)
	return c
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) {
	go c.listen()
	return c, nil
}

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error {
	c.end(io.EOF)
	return nil
}

// Read gives the SDK its next message. An error makes it cancel the calls in hand.
func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.ended.Done():
		return nil, context.Cause(c.ended)
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); !ok || !c.finish(response.ID, data) {
		c.writeLine(data)
	}
	return nil
}

// listen takes the whole input, and ends the connection when all of it is answered.
func (c *connection) listen() {
	err := disk.Lines(c.in, func(line disk.RawLine) error {
		messages, batch, err := split(line)
		if err != nil {
			c.writeLine(failure(jsonrpc.ID{}, jsonrpc.CodeParseError, err))
		}
		answer := &answer{batch: batch, missing: len(messages)}
		for _, message := range messages {
			c.accept(message, answer)
		}
		return c.ended.Err()
	})
	if err != nil {
		c.end(err)
		return
	}
	go c.endWithReader()
	c.owed.Wait()
	c.end(io.EOF)
}

func (c *connection) accept(message json.RawMessage, answer *answer) {
	request, err := decode(message)
	switch {
	case err != nil:
		c.add(answer, failure(request.ID, jsonrpc.CodeInvalidRequest, err))
	case request == nil:
		c.add(answer, nil)
	case request.IsCall() && request.Method != "subscriptions/listen": // which lasts as long as the session
		c.start(request, answer)
	default:
		if request.Method == "notifications/cancelled" {
			c.cancel(decodeID([]byte(gjson.GetBytes(request.Params, "requestId").Raw)))
		}
		c.deliver(request)
		c.add(answer, nil)
	}
}

// start hands a call to the SDK, at once or when its turn comes.
func (c *connection) start(request *jsonrpc.Request, answer *answer) {
	this := &call{answer: answer, came: time.Now(), done: make(chan struct{})}
	c.mu.Lock()
	_, taken := c.pending[request.ID]
	if !taken {
		c.pending[request.ID] = this
		c.owed.Add(1)
	}
	c.mu.Unlock()
	if taken {
		c.add(answer, failure(request.ID, jsonrpc.CodeInvalidRequest, errors.New("a request with this id is still in hand; give each its own")))
		return
	}
	var before *call
	if request.Method == "tools/call" {
		before, c.latest = c.latest, this
	}
	if before == nil || this.came.Sub(before.came) > together {
		c.deliver(request)
		return
	}
	go func() {
		select {
		case <-c.ended.Done():
		case <-before.done:
		}
		if this.cancelled.Load() || c.ended.Err() != nil {
			c.finish(request.ID, nil)
		} else {
			c.deliver(request)
		}
	}()
}

// cancel keeps a call that waits for its turn from running. The SDK cancels one that runs.
func (c *connection) cancel(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call := c.pending[id]; call != nil {
		call.cancelled.Store(true)
	}
}

func (c *connection) deliver(request *jsonrpc.Request) {
	select {
	case c.incoming <- request:
	case <-c.ended.Done():
		c.finish(request.ID, nil)
	}
}

// finish ends a call with its reply, or with none. It reports whether there was such a call.
func (c *connection) finish(id jsonrpc.ID, reply []byte) bool {
	c.mu.Lock()
	call := c.pending[id]
	delete(c.pending, id)
	c.mu.Unlock()
	if call != nil {
		c.add(call.answer, reply)
		close(call.done)
		c.owed.Done()
	}
	return call != nil
}

// add puts in an answer the reply to one message, or nil for none. The last one sends the answer.
func (c *connection) add(answer *answer, reply []byte) {
	c.mu.Lock()
	if reply != nil {
		answer.replies = append(answer.replies, reply)
	}
	answer.missing--
	ready := answer.missing == 0 && len(answer.replies) > 0
	c.mu.Unlock()
	if ready && answer.batch {
		c.writeLine([]byte("[" + string(bytes.Join(answer.replies, []byte(","))) + "]"))
	} else if ready {
		c.writeLine(answer.replies[0])
	}
}

// writeLine gives up when the connection ends, so that a client that does not read cannot outlast a signal.
func (c *connection) writeLine(data []byte) {
	written := make(chan struct{})
	go func() {
		defer close(written)
		c.writing.Lock()
		defer c.writing.Unlock()
		if _, err := c.out.Write(append(data, '\n')); err != nil {
			c.end(err)
		}
	}()
	select {
	case <-written:
	case <-c.ended.Done():
	}
}

// endWithReader ends the connection once nobody reads the output. The end of the input
// does not tell a client that has died from one that waits for its replies.
func (c *connection) endWithReader() {
	file, ok := c.out.(*os.File)
	for ok && c.ended.Err() == nil {
		// With no event asked for, poll reports only a closed other end.
		if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd())}}, 200); n > 0 { //nolint:gosec // a descriptor is small
			c.end(io.EOF)
		}
	}
}
