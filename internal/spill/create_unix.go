//go:build !windows

package spill

import (
	"errors"
	"os"
)

func createAnonymous(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "braid-spill-*")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
