package table

import (
	"context"
	"errors"
	"io"
)

func readParquet(context.Context, input, Options) (*Table, error)  { return nil, errors.ErrUnsupported }
func readSQLite(context.Context, input, Options) (*Table, error)   { return nil, errors.ErrUnsupported }
func readJSON(context.Context, io.Reader, Options) (*Table, error) { return nil, errors.ErrUnsupported }
func startsJSON([]byte) bool                                       { return false }
func WriteParquet(io.Writer, int, []*Column) error                 { return errors.ErrUnsupported }
