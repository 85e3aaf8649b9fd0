// Package flow owns nodes: it runs a plan on them, carries its remote streams, and ends it everywhere at once.
//
// Nodes talk through Arrow Flight alone, even inside one process. Every call is a DoExchange:
//
//	setup    gateway ─▶ node      the plan; it lasts as long as the query, and answers with the profile
//	stream   consumer ─▶ producer join filters; it answers with Arrow batches, and then an end mark
//	action   any ─▶ any           something to do on the node
//
// Cancelling a call undoes it: the setup ends the node's flow, and a stream drains its producer.
package flow

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/braid/braid/colexec"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/spill"
	"github.com/braid/braid/internal/work"
	"github.com/braid/braid/plan"
)

// Config describes a node. Every field may be left out.
type Config struct {
	ID      plan.NodeID
	Workers int
	Pool    *memory.Pool
	TempDir string
	// Context lends its values to the sources, sinks and actions that run on the node.
	Context context.Context
}

// Node runs flows.
type Node struct {
	config Config
	seats  *work.Seats
	// busy counts the calls that the node serves, and its own that outlive their query.
	busy sync.WaitGroup

	mu      sync.Mutex
	peers   map[plan.NodeID]*peer
	flows   map[queryID]*hosted
	stopper func()
}

// NewNode returns a node without peers.
func NewNode(config Config) *Node {
	config.ID, config.Workers = cmp.Or(config.ID, 1), cmp.Or(config.Workers, runtime.GOMAXPROCS(0))
	if config.Pool == nil {
		config.Pool = memory.NewPool(0)
	}
	if config.Context == nil {
		config.Context = context.Background()
	}
	return &Node{config: config, seats: work.NewSeats(config.Workers), peers: map[plan.NodeID]*peer{}, flows: map[queryID]*hosted{}}
}

// Close stops serving, and waits for the calls that were under way.
func (n *Node) Close() (err error) {
	n.mu.Lock()
	peers, stop := n.peers, n.stopper
	n.peers, n.stopper = map[plan.NodeID]*peer{}, nil
	n.mu.Unlock()
	for _, p := range peers {
		err = cmp.Or(err, p.conn.Close())
	}
	if stop != nil {
		stop()
	}
	n.busy.Wait()
	return err
}

// nodeContext ends with a query, and has the node's values as well as the query's.
type nodeContext struct {
	context.Context
	node context.Context
}

func (c nodeContext) Value(key any) any {
	if value := c.Context.Value(key); value != nil {
		return value
	}
	return c.node.Value(key)
}

// newFlow returns the node's part of a plan, and a function that frees what it holds.
func (n *Node) newFlow(ctx context.Context, id queryID, p *plan.PhysicalPlan) (*colexec.Flow, func()) {
	env := colexec.Env{
		Node: n.config.ID, Seats: n.seats, Memory: n.config.Pool.NewAccount("the query"),
		Spill: spill.NewDir(cmp.Or(p.Settings.TempDir, n.config.TempDir), p.Settings.SpillLimit),
		Remote: func(stream int) colexec.Stream {
			source := &p.Processors[p.Streams[stream].SourceProcessor]
			return &remoteStream{node: n, query: ctx, from: source.Node, types: source.Types(), request: request{Query: id, Stream: stream}}
		},
	}
	return colexec.NewFlow(nodeContext{ctx, n.config.Context}, p, env), func() {
		env.Spill.Close()
		env.Memory.Close()
	}
}
