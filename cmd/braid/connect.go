package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/internal/remote"
	"github.com/braid/braid/internal/sql/lexer"
	"github.com/braid/braid/vector"
)

// connectFlags send the statements of braid sql to a server. Secrets come from the environment, where ps does not show them.
type connectFlags struct{ remote remote.Options }

func (f *connectFlags) addConnectFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.remote.URL, "connect", "", "send the statements to the server at this `URL`: grpc://HOST:PORT or grpc+tls://HOST:PORT")
	flags.StringVar(&f.remote.User, "user", "", "log in under this `name`, with the password in $BRAID_PASSWORD (default: the token in $BRAID_TOKEN, if any)")
	flags.StringVar(&f.remote.CAFile, "tls-ca", "", "`file` with the authority of the server's certificate (default: the system's)")
}

// checkConnect refuses flags that would be ignored.
func (f *connectFlags) checkConnect(cmd *cobra.Command) error {
	if !cmd.Flags().Changed("connect") {
		if f.remote.User != "" || f.remote.CAFile != "" {
			return errors.New("--user and --tls-ca go with --connect")
		}
		return nil
	}
	for _, name := range []string{"threads", "nodes", "memory-limit", "temp-dir", "warehouse", "catalog"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s does not go with --connect; give it to braid serve", name)
		}
	}
	return f.remote.Validate()
}

// open gives a runner a server's session or a new database, and returns what closes that.
func (f *sqlFlags) open(r *runner) (closeIt func() error, err error) {
	if f.remote.URL == "" {
		db, err := engine.Open(f.Options)
		if err != nil {
			return nil, err
		}
		r.session = db.NewSession()
		return db.Close, nil
	}
	f.remote.Password, f.remote.Token = os.Getenv("BRAID_PASSWORD"), os.Getenv("BRAID_TOKEN")
	if r.remote, err = remote.Connect(context.Background(), f.remote); err != nil {
		return nil, err
	}
	return r.remote.Close, nil
}

// send runs a statement on the server. The line breaks before it keep the line numbers of errors true.
func (r *runner) send(ctx context.Context, text string, span lexer.Span) error {
	result, err := r.remote.Run(ctx, strings.Repeat("\n", strings.Count(text[:span.Start], "\n"))+text[span.Start:span.End])
	if err != nil {
		return err
	}
	if result.Kind != engine.Rows {
		return result.Each(func(*vector.Batch) error { return nil })
	}
	return r.print(result.Fields, result.Document, result.Each)
}
