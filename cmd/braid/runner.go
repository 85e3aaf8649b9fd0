package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/internal/output"
	"github.com/braid/braid/internal/remote"
	"github.com/braid/braid/internal/sql/lexer"
	"github.com/braid/braid/vector"
)

// runner runs statements one by one and prints their results.
type runner struct {
	cmd     *cobra.Command
	session *engine.Session
	remote  *remote.Client // in place of session
	format  string
	timer   bool
}

// script runs the statements from an offset on, and returns where it stopped. Unless the text is whole,
// it leaves a last statement that has no semicolon yet. Ctrl-C cancels the statement that runs.
func (r *runner) script(text string, from int, whole bool) (next int, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	text, next = strings.TrimPrefix(text, "\ufeff"), from
	for span := range lexer.Split(text[from:]) {
		if !span.Terminated && !whole {
			break
		}
		span.Start, span.End = span.Start+from, span.End+from
		start := time.Now()
		if err := r.statement(ctx, text, span); err != nil {
			return next, err
		}
		if next = span.End; r.timer {
			r.cmd.PrintErrf("Time: %.3f ms\n", time.Since(start).Seconds()*1000)
		}
	}
	return next, nil
}

func (r *runner) statement(ctx context.Context, text string, span lexer.Span) error {
	if r.remote != nil {
		return r.send(ctx, text, span)
	}
	stmt, err := engine.Parse(text, span)
	if err != nil {
		return err
	}
	result, err := r.session.Run(ctx, stmt, nil)
	if err != nil || result.Kind != engine.Rows && !result.Report {
		return err
	}
	return r.print(result.Fields, result.Document, result.Each)
}

func (r *runner) print(fields []vector.Field, document bool, each func(func(*vector.Batch) error) error) error {
	if document && r.format == "table" {
		return each(func(b *vector.Batch) error {
			_, err := fmt.Fprintln(r.cmd.OutOrStdout(), strings.TrimRight(b.Columns[0].Value(0).Text, "\n"))
			return err
		})
	}
	printer := output.Formats[r.format](r.cmd.OutOrStdout(), fields)
	if err := each(printer.Write); err != nil {
		return err
	}
	return printer.End()
}

// stream runs the statements of standard input as they arrive, so that another program can converse with it.
func (r *runner) stream() error {
	const short = 1 << 20
	var text strings.Builder
	for chunk, next := make([]byte, 1<<16), 0; ; {
		n, err := r.cmd.InOrStdin().Read(chunk)
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		text.Write(chunk[:n])
		// Searching a long statement for its end after every chunk would take quadratic time.
		if !ended && text.Len()-next > short && !bytes.HasSuffix(bytes.TrimSpace(chunk[:n]), []byte(";")) {
			continue
		}
		if next, err = r.script(text.String(), next, ended); err != nil || ended {
			return err
		}
	}
}

// shell prompts for statements until the input ends, and goes on after an error.
func (r *runner) shell() error {
	r.cmd.PrintErrln("End each statement with a semicolon. Ctrl-D leaves.")
	for in, text := bufio.NewReader(r.cmd.InOrStdin()), ""; ; {
		if text == "" {
			r.cmd.PrintErr("braid> ")
		} else {
			r.cmd.PrintErr("  ...> ")
		}
		line, err := in.ReadString('\n')
		if errors.Is(err, io.EOF) {
			r.cmd.PrintErrln()
			return nil
		} else if err != nil {
			return err
		}
		if text += line; lexer.Complete(text) {
			if _, err := r.script(text, 0, true); err != nil {
				r.cmd.PrintErrln("Error:", err)
			}
			text = ""
		}
	}
}

func isTerminal(in io.Reader) bool {
	file, ok := in.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull) // a character device too
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}
