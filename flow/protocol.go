package flow

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/braid/braid/internal/joinfilter"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

// A call's first message has the descriptor path [protocolName, wire version, kind], and a request as its
// metadata. The last message of the answer has no Arrow header, and a response as its metadata.
const (
	protocolName = "braid.flow"
	setupCall    = "setup"
	streamCall   = "stream"
	actionCall   = "action"
)

type queryID [16]byte

type request struct {
	Query   queryID
	Plan    []byte
	Stream  int
	Filters []joinfilter.OnColumn
	Drain   bool
	Action  Action
}

// response ends a call. Without one, the call was cut.
type response struct {
	Code    sqlerr.Code // empty for success
	Message string
	Profile *plan.Profile
}

func encode(message any) ([]byte, error) {
	var wire bytes.Buffer
	err := gob.NewEncoder(&wire).Encode(message)
	return wire.Bytes(), err
}

func decode(wire []byte, message any) error {
	if err := gob.NewDecoder(bytes.NewReader(wire)).Decode(message); err != nil {
		return sqlerr.New(sqlerr.ProtocolViolation, "a message between nodes is damaged: %w", err)
	}
	return nil
}

// cleanEnd is the metadata of a response with nothing to tell, which spares each stream a gob decoder.
var cleanEnd = []byte{0}

// peer is another node. All calls to it share one connection.
type peer struct {
	address string
	conn    *grpc.ClientConn
}

// call is the caller's end of a DoExchange.
type call struct {
	ctx     context.Context
	node    plan.NodeID
	address string
	stream  flight.FlightService_DoExchangeClient
}

func (n *Node) call(ctx context.Context, to plan.NodeID, kind string, r request) (*call, error) {
	n.mu.Lock()
	p := n.peers[to]
	n.mu.Unlock()
	if p == nil {
		return nil, sqlerr.New(sqlerr.ConnectionFailure, "node %d does not know node %d", n.config.ID, to)
	}
	metadata, err := encode(r)
	if err != nil {
		return nil, err
	}
	c := &call{ctx: ctx, node: to, address: p.address}
	if c.stream, err = flight.NewFlightServiceClient(p.conn).DoExchange(ctx); err != nil {
		return nil, c.lost(err)
	}
	descriptor := &flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: []string{protocolName, strconv.Itoa(plan.WireVersion), kind}}
	// After io.EOF, the reason comes with the next receive.
	if err := c.stream.Send(&flight.FlightData{FlightDescriptor: descriptor, AppMetadata: metadata}); err != nil && !errors.Is(err, io.EOF) {
		return nil, c.lost(err)
	}
	return c, nil
}

func (c *call) lost(err error) error {
	if cause := context.Cause(c.ctx); cause != nil {
		return cause
	}
	return sqlerr.New(sqlerr.ConnectionFailure, "lost node %d at %s: %s", c.node, c.address, status.Convert(err).Message())
}

// next returns a message with Arrow data or, at the end, nil and the response.
func (c *call) next() (*flight.FlightData, response, error) {
	var r response
	data, err := c.stream.Recv()
	switch {
	case err != nil:
		return nil, r, c.lost(err)
	case len(data.DataHeader) > 0:
		return data, r, nil
	case bytes.Equal(data.AppMetadata, cleanEnd):
		return nil, r, nil
	}
	if err = decode(data.AppMetadata, &r); err == nil && r.Code != "" {
		err = sqlerr.New(r.Code, "%s", r.Message)
	}
	return nil, r, err
}

// answer waits for the response of a call that carries no rows.
func (c *call) answer() (response, error) {
	_, r, err := c.next()
	return r, err
}

// respond ends a call on the side that serves it.
func respond(stream flight.FlightService_DoExchangeServer, profile *plan.Profile, failure error) (err error) {
	r, metadata := response{Profile: profile}, cleanEnd
	if failure != nil {
		e := sqlerr.From(failure)
		r.Code, r.Message = e.Code, e.Message
	}
	if r != (response{}) {
		if metadata, err = encode(r); err != nil {
			return err
		}
	}
	return stream.Send(&flight.FlightData{AppMetadata: metadata})
}
