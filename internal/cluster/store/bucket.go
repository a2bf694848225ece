package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/assay/assay/internal/setting"
)

type bucket struct {
	client       *minio.Client
	name, prefix string
}

// openBucket takes the endpoint and keys from the environment alone. An address
// that is refused is not shown, as it may have a key in it.
func openBucket(ctx context.Context, where string) (*bucket, error) {
	address, err := url.Parse(where)
	if err != nil || address.Scheme != "s3" || address.Host == "" || strings.ContainsAny(where, "@?") {
		return nil, setting.Errorf("--store", "give a folder or s3://BUCKET/PREFIX; keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and another service's address in AWS_ENDPOINT_URL")
	}
	service := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	endpoint, err := url.Parse(service)
	if err != nil || strings.TrimSuffix(service, "/") != endpoint.Scheme+"://"+endpoint.Host || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, setting.Errorf("AWS_ENDPOINT_URL", "write it as https://HOST or https://HOST:PORT")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewEnvAWS(), Secure: endpoint.Scheme == "https", Region: os.Getenv("AWS_REGION"),
	})
	if err != nil {
		return nil, setting.Errorf("AWS_ENDPOINT_URL", "%v", err)
	}
	switch exists, err := client.BucketExists(ctx, address.Host); {
	case err != nil:
		return nil, fmt.Errorf("the store %s at %s: %w; check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION", where, endpoint.Host, err)
	case !exists:
		return nil, fmt.Errorf("there is no bucket %s at %s; create it first", address.Host, endpoint.Host)
	}
	return &bucket{client, address.Host, strings.Trim(address.Path, "/")}, nil
}

func (b *bucket) size(ctx context.Context, name string) (int64, error) {
	info, err := b.client.StatObject(ctx, b.name, path.Join(b.prefix, name), minio.StatObjectOptions{})
	return info.Size, err
}

func (b *bucket) read(ctx context.Context, name string) ([]byte, error) {
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, path.Join(b.prefix, name), minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return io.ReadAll(body)
}

func (b *bucket) write(ctx context.Context, name string, data []byte) error {
	// Not every service takes a body that is signed chunk by chunk; the name guards the contents.
	options := minio.PutObjectOptions{DisableContentSha256: true}
	_, err := b.client.PutObject(ctx, b.name, path.Join(b.prefix, name), bytes.NewReader(data), int64(len(data)), options)
	return err
}
