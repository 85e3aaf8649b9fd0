package flow

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/braid/braid/colexec"
	"github.com/braid/braid/internal/work"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/router"
	"github.com/braid/braid/sqlerr"
)

const (
	// window is what a stream may have in flight. It is the backpressure between nodes.
	window = 1 << 20
	// flowTimeout is how long a stream that has arrived before its flow waits for it.
	flowTimeout = 10 * time.Second
)

// Link makes nodes of one process a cluster: each serves Arrow Flight on loopback, and connects to the others.
func Link(nodes ...*Node) error {
	for _, n := range nodes {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return sqlerr.New(sqlerr.ConnectionFailure, "node %d cannot listen on loopback: %w", n.config.ID, err)
		}
		server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32), grpc.WaitForHandlers(true),
			grpc.InitialWindowSize(window), grpc.InitialConnWindowSize(16*window))
		flight.RegisterFlightServiceServer(server, &service{node: n})
		n.stopper = server.Stop
		n.busy.Go(func() { _ = server.Serve(listener) }) // its failure shows as lost calls
		for _, other := range nodes {
			if other == n {
				continue
			}
			conn, err := grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()),
				grpc.WithNoProxy(), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
				grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(16*window))
			if err != nil {
				return err
			}
			other.mu.Lock()
			other.peers[n.config.ID] = &peer{listener.Addr().String(), conn}
			other.mu.Unlock()
		}
	}
	return nil
}

type service struct {
	flight.BaseFlightServer
	node *Node
}

type exchange = flight.FlightService_DoExchangeServer

func (s *service) DoExchange(stream exchange) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	var profile *plan.Profile
	err = work.Protect(func() (err error) {
		profile, err = s.node.serve(stream, first)
		return err
	})
	return respond(stream, profile, err)
}

func (n *Node) serve(stream exchange, first *flight.FlightData) (*plan.Profile, error) {
	path := first.GetFlightDescriptor().GetPath()
	if len(path) != 3 || path[0] != protocolName {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "this exchange is for Braid's nodes")
	}
	if path[1] != strconv.Itoa(plan.WireVersion) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "node %d has wire version %d and its caller has %s; run one release on all nodes", n.config.ID, plan.WireVersion, path[1])
	}
	var r request
	if err := decode(first.AppMetadata, &r); err != nil {
		return nil, err
	}
	switch {
	case path[2] == setupCall:
		return n.serveSetup(stream, r)
	case path[2] == streamCall:
		return nil, n.serveStream(stream, r)
	case path[2] == actionCall && r.Action != nil:
		return nil, r.Action.Do(nodeContext{stream.Context(), n.config.Context})
	}
	return nil, sqlerr.New(sqlerr.ProtocolViolation, "%q is not a call between nodes", path[2])
}

// serveSetup runs a flow until it fails, or the gateway has ended the query.
func (n *Node) serveSetup(stream exchange, r request) (profile *plan.Profile, err error) {
	p, err := plan.Unmarshal(r.Plan)
	if err != nil {
		return nil, err
	}
	ctx, end := context.WithCancelCause(stream.Context())
	defer end(nil)
	f, release := n.newFlow(ctx, r.Query, p)
	defer release()
	defer n.host(r.Query, f)()
	n.busy.Go(func() {
		if _, err := stream.Recv(); errors.Is(err, io.EOF) {
			end(errEnded)
		}
	})
	if err := f.Run(nil); err != nil && !errors.Is(err, errEnded) {
		return nil, err
	}
	<-ctx.Done()
	if p.Settings.Analyze {
		profile = p.NewProfile()
		f.Profile(profile)
	}
	return profile, nil
}

// errEnded stops what is left of a flow when the gateway needs nothing more.
var errEnded = sqlerr.New(sqlerr.Canceled, "the query has ended")

func (n *Node) serveStream(stream exchange, r request) error {
	f, done, err := n.await(stream.Context(), r.Query)
	if err != nil {
		return err
	}
	defer done()
	outlet := f.Outlet(r.Stream)
	if outlet == nil {
		return sqlerr.New(sqlerr.ProtocolViolation, "stream %d does not leave node %d", r.Stream, n.config.ID)
	}
	if r.Drain {
		outlet.Drain()
		return nil
	}
	sender := sender{stream: stream}
	return outlet.Receive(stream.Context(), r.Filters, func(parcel router.Parcel) error {
		defer parcel.Release()
		return sender.send(parcel.Batch)
	})
}

// hosted is a query's place on a node. It may exist before the flow does, for streams to wait at.
type hosted struct {
	ready   chan struct{}
	flow    *colexec.Flow // nil again once the query has ended
	waiters int
	streams sync.WaitGroup
}

func (n *Node) place(id queryID) *hosted {
	if n.flows[id] == nil {
		n.flows[id] = &hosted{ready: make(chan struct{})}
	}
	return n.flows[id]
}

// host lets other nodes ask for a flow's streams, until the function that it returns is called.
func (n *Node) host(id queryID, f *colexec.Flow) (end func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.place(id)
	h.flow = f
	close(h.ready)
	return func() {
		n.mu.Lock()
		h.flow = nil
		delete(n.flows, id)
		n.mu.Unlock()
		f.Fail(errEnded)
		h.streams.Wait() // they read the flow's memory
	}
}

// await returns a flow, which stays until done is called.
func (n *Node) await(ctx context.Context, id queryID) (f *colexec.Flow, done func(), err error) {
	n.mu.Lock()
	h := n.place(id)
	h.waiters++
	n.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, flowTimeout)
	defer cancel()
	select {
	case <-h.ready:
	case <-ctx.Done():
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	if h.waiters--; h.flow != nil {
		h.streams.Add(1)
		return h.flow, h.streams.Done, nil
	}
	if h.waiters == 0 && n.flows[id] == h {
		delete(n.flows, id)
	}
	return nil, nil, errEnded
}
