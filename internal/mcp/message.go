package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"ulika/internal/sys/disk"
)

// split returns the messages of a line, and whether they came as a batch. A blank line has none.
func split(line disk.RawLine) (messages []json.RawMessage, batch bool, err error) {
	data := bytes.Clone(bytes.TrimSpace(bytes.TrimPrefix(line.Data, []byte("\ufeff"))))
	switch {
	case line.TooLong() || len(data) > 0 && !json.Valid(data):
		return nil, false, errors.New("send one JSON-RPC message a line, of at most 1 MiB")
	case len(data) == 0:
		return nil, false, nil
	case json.Unmarshal(data, &messages) == nil && len(messages) > 0:
		return messages, true, nil
	}
	return []json.RawMessage{data}, false, nil
}

// decode reads a request or a notification. It returns nil for a response, since the
// server asks nothing. Beside an error, the request has the id to answer, if one could be read.
func decode(message json.RawMessage) (*jsonrpc.Request, error) {
	request := &jsonrpc.Request{}
	var fields map[string]json.RawMessage
	if json.Unmarshal(message, &fields) != nil || fields == nil {
		return request, errors.New(`a request is an object, such as {"jsonrpc":"2.0","id":1,"method":"ping"}`)
	}
	if fields["method"] == nil && (fields["result"] != nil || fields["error"] != nil) {
		return nil, nil //nolint:nilnil // a response is neither a request nor a fault
	}
	request.ID, request.Params = decodeID(fields["id"]), fields["params"]
	var version string
	switch {
	case fields["id"] != nil && !request.ID.IsValid():
		return request, errors.New("an id is a string, or a whole number under 2^53")
	case json.Unmarshal(fields["jsonrpc"], &version) != nil || version != "2.0":
		return request, errors.New(`a request needs "jsonrpc":"2.0"`)
	case json.Unmarshal(fields["method"], &request.Method) != nil || request.Method == "":
		return request, errors.New(`a request needs a method, such as "tools/list"`)
	case request.Params != nil && !bytes.ContainsAny(request.Params[:1], "{[") && string(request.Params) != "null":
		return request, errors.New("params is an object")
	}
	return request, nil
}

// decodeID gives no id for one that the SDK could not send back as it came.
func decodeID(data json.RawMessage) jsonrpc.ID {
	var value any
	_ = json.Unmarshal(data, &value) // what is absent stays nil
	if n, ok := value.(float64); ok && (n != math.Trunc(n) || math.Abs(n) >= 1<<53) {
		return jsonrpc.ID{}
	}
	id, _ := jsonrpc.MakeID(value) // a value of another type makes no id
	return id
}

// failure encodes an error reply. The SDK would leave out an unknown id, which must be null.
func failure(id jsonrpc.ID, code int, err error) []byte {
	encodedID, _ := json.Marshal(id.Raw()) // a string, a number or nil
	message, _ := json.Marshal(err.Error())
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, encodedID, code, message)
}
