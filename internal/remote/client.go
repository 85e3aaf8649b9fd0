// Package remote owns the command line's side of Flight SQL: one session on a server, whose results come as vectors.
package remote

import (
	"context"
	"crypto/tls"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/sqlerr"
)

// Options says where a server is, and who calls it.
type Options struct {
	URL                   string // grpc://HOST:PORT or grpc+tls://HOST:PORT
	User, Password, Token string
	CAFile                string // by default, the system's authorities
}

// Validate reports a wrong URL, without repeating it: it may hold a password.
func (o Options) Validate() error {
	_, _, err := o.address()
	return err
}

func (o Options) address() (address string, secure bool, err error) {
	u, err := url.Parse(o.URL)
	if err != nil || u.Port() == "" || u.User != nil || u.Scheme != "grpc" && u.Scheme != "grpc+tcp" && u.Scheme != "grpc+tls" {
		return "", false, sqlerr.New(sqlerr.InvalidParameter, "a server's address is grpc://HOST:PORT or grpc+tls://HOST:PORT")
	}
	if secure = u.Scheme == "grpc+tls"; o.CAFile != "" && !secure {
		return "", false, sqlerr.New(sqlerr.InvalidParameter, "a certificate authority needs an address with grpc+tls://")
	}
	return u.Host, secure, nil
}

// Client is a session on a server.
type Client struct {
	address string
	sql     *flightsql.Client
	header  metadata.MD
}

// Connect logs in.
func Connect(ctx context.Context, o Options) (*Client, error) {
	address, secure, err := o.address()
	if err != nil {
		return nil, err
	}
	transport := insecure.NewCredentials()
	if o.CAFile != "" {
		if transport, err = credentials.NewClientTLSFromFile(o.CAFile, ""); err != nil {
			return nil, fmt.Errorf("cannot use %s: %w", o.CAFile, err)
		}
	} else if secure {
		transport = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	c := &Client{address: address}
	c.sql, err = flightsql.NewClientCtx(ctx, address, nil, []flight.ClientMiddleware{flight.NewClientCookieMiddleware()},
		grpc.WithTransportCredentials(transport), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	switch {
	case o.User != "":
		if ctx, err = c.sql.Client.AuthenticateBasicToken(ctx, o.User, o.Password); err != nil {
			_ = c.sql.Close() // the failed login is what matters
			return nil, c.explain(err)
		}
		c.header, _ = metadata.FromOutgoingContext(ctx)
	case o.Token != "":
		c.header = metadata.Pairs("authorization", "Bearer "+o.Token)
	}
	return c, nil
}

// Close ends the session.
func (c *Client) Close() error {
	ctx, cancel := context.WithTimeout(metadata.NewOutgoingContext(context.Background(), c.header), time.Second)
	defer cancel()
	_, _ = c.sql.CloseSession(ctx, &flight.CloseSessionRequest{}) // a server ends a forgotten session by itself
	return c.sql.Close()
}

// Result is like an engine.Result.
type Result struct {
	Kind     engine.Kind
	Fields   []vector.Field
	Document bool

	client *Client
	ctx    context.Context
	info   *flight.FlightInfo
}

// Run sends a statement. A query runs while its result is read.
func (c *Client) Run(ctx context.Context, sql string) (*Result, error) {
	ctx = metadata.NewOutgoingContext(ctx, c.header)
	info, err := c.sql.Execute(ctx, sql)
	if err != nil {
		return nil, c.explain(err)
	}
	schema, err := flight.DeserializeSchema(info.Schema, memory.DefaultAllocator)
	if err != nil {
		return nil, c.explain(err)
	}
	fields, err := vector.FieldsOf(schema)
	if err != nil {
		return nil, err
	}
	return &Result{Kind: KindOf(schema), Fields: fields, Document: markOf(schema) == documentMark, client: c, ctx: ctx, info: info}, nil
}

// Each calls emit with each batch in order. An error of emit ends the query.
func (r *Result) Each(emit func(*vector.Batch) error) error {
	for _, endpoint := range r.info.Endpoint {
		if err := r.fetch(endpoint.Ticket, emit); err != nil {
			return err
		}
	}
	return nil
}

func (r *Result) fetch(ticket *flight.Ticket, emit func(*vector.Batch) error) error {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	rows, err := r.client.sql.DoGet(ctx, ticket)
	if err != nil {
		return r.client.explain(err)
	}
	defer rows.Release()
	for rows.Next() {
		b, err := vector.FromArrow(rows.RecordBatch())
		if err == nil && b.Len > 0 {
			err = emit(b)
		}
		if err != nil {
			return err
		}
	}
	return r.client.explain(rows.Err())
}

var withState = regexp.MustCompile(`(?s)\[([0-9A-Z]{5})\] (.*)`)

// explain turns a status, unless it is nil, back into the error that the server had.
func (c *Client) explain(err error) error {
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	if parts := withState.FindStringSubmatch(s.Message()); parts != nil {
		return sqlerr.New(sqlerr.Code(parts[1]), "%s", parts[2])
	}
	if s.Code() == codes.Canceled || s.Code() == codes.DeadlineExceeded {
		return sqlerr.New(sqlerr.Canceled, "the statement was canceled")
	}
	return sqlerr.New(sqlerr.ConnectionFailure, "the call to %s failed: %s", c.address, s.Message())
}
