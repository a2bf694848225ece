// Package clustertest provides the servers that tests of a cluster need.
package clustertest

import (
	"crypto/rand"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// Isolate removes the variables that could point a test at somebody's real cluster or store.
func Isolate() {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "TEMPORAL_") || strings.HasPrefix(name, "AWS_") || name == "ASSAY_STORE" {
			_ = os.Unsetenv(name) // it is set
		}
	}
}

// Temporal returns the address of the test server, and a task queue that no other test has.
func Temporal(t *testing.T) (address, queue string) {
	t.Helper()
	if address = os.Getenv("ASSAY_TEST_TEMPORAL"); address == "" {
		t.Skip("set ASSAY_TEST_TEMPORAL to the address of a `temporal server start-dev`")
	}
	return address, "test-" + rand.Text()
}

// The keys that [S3] sets.
const (
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
)

// S3 starts a service with one bucket, named bars, and points the environment at it.
func S3(t *testing.T) *s3mem.Backend {
	t.Helper()
	backend := s3mem.New()
	if err := backend.CreateBucket("bars"); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(gofakes3.New(backend).Server())
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", SecretKey)
	return backend
}

// A Log is output that can be read while it is written.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Await waits until the log has the text.
func (l *Log) Await(t *testing.T, text string) {
	t.Helper()
	Until(t, func() bool { return strings.Contains(l.String(), text) }, "%q in\n%v", text, l)
}

// Until waits until something, which format describes, has happened.
func Until(t *testing.T, happened func() bool, format string, args ...any) {
	t.Helper()
	for began := time.Now(); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > 3*time.Minute {
			t.Fatalf("gave up waiting for "+format, args...)
		}
	}
}
