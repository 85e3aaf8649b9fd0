// Package engine owns a database and its sessions, and takes each statement from its text to its result.
//
//	Session.Run ── execution ── binder ─ optimizer ─ lower ── gateway node ── Result
//	                   └─ one Snapshot of the catalog, and a copy of the session's settings
//
// Each family of statements has a file. A query only plans in Run, and runs while its Result is read.
package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/flow"
	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

// The limits on Options.
const (
	MaxThreads = 1024
	MaxNodes   = 256
)

// Options configures a database. A zero field takes its default.
type Options struct {
	Threads     int // per node
	Nodes       int
	MemoryLimit int64 // bytes, for all nodes together
	TempDir     string

	Warehouse, Catalog, CatalogToken, CatalogCredential string

	Access AccessHook
}

// Validate reports an option that is out of range.
func (o Options) Validate() error {
	switch {
	case o.Threads < 0 || o.Threads > MaxThreads:
		return sqlerr.New(sqlerr.InvalidParameter, "the number of threads must be from 1 to %d, not %d", MaxThreads, o.Threads)
	case o.Nodes < 0 || o.Nodes > MaxNodes:
		return sqlerr.New(sqlerr.InvalidParameter, "the number of nodes must be from 1 to %d, not %d", MaxNodes, o.Nodes)
	case o.MemoryLimit < 0:
		return sqlerr.New(sqlerr.InvalidParameter, "the memory limit cannot be negative")
	}
	return nil
}

// Database is a catalog and the nodes of this process that hold its rows. It is safe for concurrent use.
type Database struct {
	options Options
	pool    *memory.Pool
	catalog *catalog.Catalog
	ids     []plan.NodeID // the gateway first
	stores  []*catalog.Store
	cluster atomic.Pointer[cluster]

	lastSession atomic.Int64
	extensions  extensions
	warehouse   *warehouse.Warehouse // nil if tables live in memory

	mu      sync.Mutex
	closed  bool
	running map[*context.CancelFunc]struct{}
	idle    sync.WaitGroup
}

// cluster is the running nodes, the gateway first.
type cluster struct {
	nodes   []*flow.Node
	tempDir string
}

// Open starts an empty database.
func Open(o Options) (*Database, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o.Nodes = max(o.Nodes, 1)
	o.Threads = cmp.Or(o.Threads, max(1, runtime.GOMAXPROCS(0)/o.Nodes))
	o.MemoryLimit = cmp.Or(o.MemoryLimit, machineMemory()/5*4)
	o.TempDir = cmp.Or(o.TempDir, os.TempDir())
	db := &Database{options: o, pool: memory.NewPool(o.MemoryLimit), running: map[*context.CancelFunc]struct{}{}}
	db.catalog = catalog.New(db.send)
	for i := range o.Nodes {
		db.ids, db.stores = append(db.ids, plan.NodeID(i+1)), append(db.stores, catalog.NewStore())
	}
	var err error
	db.warehouse, err = warehouse.Open(warehouse.Config{Location: o.Warehouse, Catalog: o.Catalog, Token: o.CatalogToken, Credential: o.CatalogCredential})
	if err != nil {
		return nil, err
	}
	c, err := db.startNodes(o.TempDir)
	if err != nil {
		return nil, errors.Join(err, db.warehouse.Close())
	}
	db.cluster.Store(c)
	return db, nil
}

func (db *Database) startNodes(tempDir string) (*cluster, error) {
	c := &cluster{tempDir: tempDir}
	for i, id := range db.ids {
		config := flow.Config{ID: id, Workers: db.options.Threads, Pool: db.pool, TempDir: tempDir, Context: db.stores[i].Context()}
		c.nodes = append(c.nodes, flow.NewNode(config))
	}
	if len(c.nodes) > 1 {
		if err := flow.Link(c.nodes...); err != nil {
			return nil, errors.Join(err, c.close())
		}
	}
	return c, nil
}

func (c *cluster) close() error {
	var errs []error
	for _, node := range c.nodes {
		errs = append(errs, node.Close())
	}
	return errors.Join(errs...)
}

func (db *Database) gateway() *flow.Node { return db.cluster.Load().nodes[0] }

// send is not tied to a statement, since it also cleans up after a canceled one.
func (db *Database) send(to plan.NodeID, action catalog.Action) error {
	if to == db.ids[0] {
		return action.Do(db.stores[0].Context())
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return db.gateway().Send(ctx, to, action)
}

// moveTempDir replaces the nodes, whose stores stay. The caller is the only statement that runs.
func (db *Database) moveTempDir(dir string) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if dir == db.cluster.Load().tempDir {
		return nil
	}
	if len(db.running) > 1 {
		return sqlerr.New(sqlerr.InvalidParameter, "temp_directory cannot change while other statements run")
	}
	c, err := db.startNodes(dir)
	if err != nil {
		return err
	}
	return db.cluster.Swap(c).close()
}

// guard runs work that Close cancels and waits for. A panic in it becomes its error.
func (db *Database) guard(ctx context.Context, work func(context.Context) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	db.mu.Lock()
	if db.closed {
		db.mu.Unlock()
		return sqlerr.New(sqlerr.ConnectionFailure, "the database is closed")
	}
	db.running[&cancel] = struct{}{}
	db.idle.Add(1)
	db.mu.Unlock()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *sqlerr.Error:
			err = cause
		default:
			err = sqlerr.New(sqlerr.Internal, "internal error in %s: %v", panicSite(), cause)
		}
		db.mu.Lock()
		delete(db.running, &cancel)
		db.mu.Unlock()
		db.idle.Done()
	}()
	return work(ctx)
}

// Close cancels the running statements, waits for them, and frees all tables.
func (db *Database) Close() error {
	db.mu.Lock()
	wasClosed := db.closed
	db.closed = true
	for cancel := range db.running {
		(*cancel)()
	}
	db.mu.Unlock()
	if wasClosed {
		return nil
	}
	db.idle.Wait()
	err := errors.Join(db.cluster.Load().close(), db.warehouse.Close())
	for _, store := range db.stores {
		store.Close()
	}
	db.extensions.close()
	db.pool.Trim()
	return err
}
