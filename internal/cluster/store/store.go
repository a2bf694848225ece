// Package store keeps objects under the SHA-256 of their contents, or of what they
// are made from, in a folder or an S3-compatible bucket that several machines share.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/internal/atomicfile"
)

// Store is a place for objects. It is safe for concurrent use.
type Store struct {
	where string
	shelf shelf
}

// A shelf holds bytes by name. A missing object is fs.ErrNotExist.
type shelf interface {
	size(ctx context.Context, name string) (int64, error)
	read(ctx context.Context, name string) ([]byte, error)
	write(ctx context.Context, name string, data []byte) error
}

// Open checks that where, a folder or s3://BUCKET/PREFIX, exists.
func Open(ctx context.Context, where string) (*Store, error) {
	if strings.Contains(where, "://") {
		b, err := openBucket(ctx, where)
		return &Store{where, b}, err
	}
	// A folder is never made here: one that is missing is most likely not mounted.
	if info, err := os.Stat(where); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the store %s is not a folder; make or mount it, and share it with every machine", where)
	}
	return &Store{where, folder(where)}, nil
}

func nameOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Put stores data, unless it is there already, and returns its name.
func (s *Store) Put(ctx context.Context, data []byte) (string, error) {
	name := nameOf(data)
	if size, err := s.shelf.size(ctx, name); err == nil && size == int64(len(data)) {
		return name, nil
	}
	return name, s.write(ctx, name, data)
}

func (s *Store) write(ctx context.Context, name string, data []byte) error {
	if err := s.shelf.write(ctx, name, data); err != nil {
		return fmt.Errorf("writing to the store %s: %w", s.where, err)
	}
	return nil
}

func (s *Store) read(ctx context.Context, name string) ([]byte, error) {
	data, err := s.shelf.read(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the store %s has no object %s; the client and the workers must share one store", s.where, name)
	} else if err != nil {
		return nil, fmt.Errorf("reading from the store %s: %w", s.where, err)
	}
	return data, nil
}

// Get returns the object that Put gave this name.
func (s *Store) Get(ctx context.Context, name string) ([]byte, error) {
	if sum, err := hex.DecodeString(name); err != nil || len(sum) != sha256.Size {
		return nil, fmt.Errorf("%q is not the name of an object", name)
	}
	data, err := s.read(ctx, name)
	if err == nil && nameOf(data) != name {
		return nil, fmt.Errorf("object %s in the store %s is damaged; delete it and run again", name, s.where)
	}
	return data, err
}

// NameFor returns the name of what a recipe makes.
func NameFor(recipe string) string { return "made-" + nameOf([]byte(recipe)) }

// Keep stores what a recipe made, where anyone with the recipe will find it.
// The name cannot vouch for such data, so it needs a checksum of its own.
func (s *Store) Keep(ctx context.Context, recipe string, data []byte) error {
	return s.write(ctx, NameFor(recipe), data)
}

// Made reports whether Keep has been given the recipe.
func (s *Store) Made(ctx context.Context, recipe string) bool {
	_, err := s.shelf.size(ctx, NameFor(recipe))
	return err == nil
}

// Recall returns what Keep was given.
func (s *Store) Recall(ctx context.Context, recipe string) ([]byte, error) {
	return s.read(ctx, NameFor(recipe))
}

type folder string

func (f folder) size(_ context.Context, name string) (int64, error) {
	info, err := os.Stat(filepath.Join(string(f), name))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f folder) read(_ context.Context, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(f), name))
}

func (f folder) write(_ context.Context, name string, data []byte) error {
	return atomicfile.Write(filepath.Join(string(f), name), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
