package work

import (
	"context"
	"errors"
	"testing"
)

func TestSerialTasksStopWithTheQuery(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rt, done := Standalone("the test"), 0
	rt.Canceled = ctx.Err
	err := rt.Serial().Pieces(100, 1, func(_, _, _ int) {
		done++
		cancel()
	})
	if !errors.Is(err, context.Canceled) || done != 1 {
		t.Errorf("%d tasks ran and returned %v, want 1 and a cancellation", done, err)
	}
}
