// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes. If anything fails,
// an existing file stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() { // a pipe or device is written to, never replaced
			return create(path, os.O_WRONLY, 0, fill)
		}
		mode = old.Mode().Perm()
	}
	draft := filepath.Join(filepath.Dir(path), ".assay-"+rand.Text())
	err := create(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, fill)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		// The draft's name would mean nothing to the user.
		if onDraft, ok := errors.AsType[*os.PathError](err); ok && onDraft.Path == draft {
			return onDraft.Err
		}
	}
	return err
}

func create(path string, flags int, mode os.FileMode, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && flags&os.O_CREATE != 0 {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
