// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/assay/assay/internal/parallel"
)

// Write replaces the file at path with what fill writes. If anything fails,
// an existing file stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	return WriteAll(map[string]func(io.Writer) error{path: fill}, 1)
}

// WriteAll is [Write] for files that belong together: none is replaced until all
// are on the disk. They are filled on so many threads.
func WriteAll(files map[string]func(io.Writer) error, threads int) error {
	paths, drafts := slices.Sorted(maps.Keys(files)), make([]draft, len(files))
	err := parallel.For(context.Background(), threads, len(paths), func(i int) (err error) {
		if drafts[i], err = draftOf(paths[i], files[paths[i]]); err != nil {
			return fmt.Errorf("writing %s: %w", paths[i], drafts[i].explain(err))
		}
		return nil
	})
	drafts = slices.DeleteFunc(drafts, func(d draft) bool { return d.path == "" })
	defer func() {
		for _, d := range drafts {
			_ = os.Remove(d.path)
		}
	}()
	if err != nil {
		return err
	}
	for ; len(drafts) > 0; drafts = drafts[1:] {
		if err := os.Rename(drafts[0].path, drafts[0].target); err != nil {
			return fmt.Errorf("writing %s: %w", drafts[0].target, errors.Unwrap(err))
		}
	}
	return nil
}

// Probe reports why nothing can be written in dir or, if it has yet to be made, where it would be.
func Probe(dir string) error {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	d := draft{path: draftIn(dir)}
	defer func() { _ = os.Remove(d.path) }()
	if err := os.WriteFile(d.path, []byte{0}, 0o600); err != nil {
		return fmt.Errorf("writing in %s: %w", dir, d.explain(err))
	}
	return nil
}

// A draft is a file under another name than the one that it is to have.
type draft struct{ path, target string }

func draftIn(dir string) string { return filepath.Join(dir, ".assay-"+rand.Text()) }

// explain leaves out the draft's name, which would mean nothing to the user.
func (d draft) explain(err error) error {
	if onDraft, ok := errors.AsType[*os.PathError](err); ok && onDraft.Path == d.path {
		return onDraft.Err
	}
	return err
}

// draftOf writes what is to replace path. A pipe or device is written to at once, and has no draft.
func draftOf(path string, fill func(io.Writer) error) (draft, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return draft{}, create(path, os.O_WRONLY, 0, fill)
		}
		mode = old.Mode().Perm()
	}
	d := draft{draftIn(filepath.Dir(path)), path}
	return d, create(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, fill)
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
