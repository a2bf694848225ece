package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/assay/assay/internal/cluster/clustertest"
)

const apiKey = "sesame"

// doorkeeper stands in for a Temporal server that asks for an API key.
type doorkeeper struct {
	workflowservice.UnimplementedWorkflowServiceServer
}

func (doorkeeper) DescribeNamespace(ctx context.Context, _ *workflowservice.DescribeNamespaceRequest) (*workflowservice.DescribeNamespaceResponse, error) {
	if !slices.Equal(metadata.ValueFromIncomingContext(ctx, "authorization"), []string{"Bearer " + apiKey}) {
		return nil, status.Error(codes.PermissionDenied, "unauthorized")
	}
	return new(workflowservice.DescribeNamespaceResponse), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// guarded starts a doorkeeper behind mutual TLS, with one certificate for both sides.
func guarded(t *testing.T) (address, certPath, keyPath string) {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{DNSNames: []string{"temporal.test"}, NotAfter: time.Now().Add(time.Hour)}
	cert := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		return must(path, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(must(x509.ParseCertificate(cert)))
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(&tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: key}}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted,
	})))
	workflowservice.RegisterWorkflowServiceServer(server, doorkeeper{})
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String(), write("CERTIFICATE", cert), write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

func TestTLSAndTheAPIKey(t *testing.T) {
	address, cert, key := guarded(t)
	for _, c := range []struct{ name, variable, value, want string }{
		{"all given", "TEMPORAL_TLS", "", ""},
		{"a wrong key", "TEMPORAL_API_KEY", apiKey + "2", "unauthorized"},
		{"an unknown authority", "TEMPORAL_TLS_SERVER_CA_CERT_PATH", "", "unknown authority"},
		{"another name", "TEMPORAL_TLS_SERVER_NAME", "other.test", "not other.test"},
		{"the key in the clear", "TEMPORAL_TLS", "false", "only used over TLS"},
		{"a key for its path", "TEMPORAL_TLS_CLIENT_KEY_PATH", apiKey, "readable PEM"},
		{"a key for an authority", "TEMPORAL_TLS_SERVER_CA_CERT_PATH", key, "readable PEM"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("TEMPORAL_API_KEY", apiKey+"\n")
			t.Setenv("TEMPORAL_TLS_SERVER_NAME", "temporal.test")
			t.Setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", cert)
			t.Setenv("TEMPORAL_TLS_CLIENT_CERT_PATH", cert)
			t.Setenv("TEMPORAL_TLS_CLIENT_KEY_PATH", key)
			t.Setenv(c.variable, c.value)
			var said clustertest.Log
			logger := slog.New(slog.NewTextHandler(&said, &slog.HandlerOptions{Level: slog.LevelDebug}))
			l, err := connect(t.Context(), Settings{address, "default", "assay", t.TempDir(), "cpu"}, 1, logger)
			if err == nil {
				l.temporal.Close()
			} else {
				logger.Error(err.Error())
			}
			if (err == nil) != (c.want == "") || !strings.Contains(said.String(), c.want) || strings.Contains(said.String(), apiKey) {
				t.Errorf("want %q, got %v", c.want, &said)
			}
		})
	}
}
