package store_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/cluster/clustertest"
	"github.com/assay/assay/internal/cluster/store"
)

func TestMain(m *testing.M) {
	clustertest.Isolate()
	m.Run()
}

// abc is the SHA-256 of "abc", from FIPS 180.
const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func exercise(t *testing.T, where string, overwrite func(text string) error) {
	t.Helper()
	s, err := store.Open(t.Context(), where)
	if err != nil {
		t.Fatal(err)
	}
	refused := func(name, why string) {
		t.Helper()
		if _, err := s.Get(t.Context(), name); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("want %q, got %v", why, err)
		}
	}
	refused(abc, "must share one store")
	refused("../"+abc[3:], "not the name")
	for _, data := range [][]byte{[]byte("abc"), bytes.Repeat([]byte("in several parts "), 1<<20)} {
		name, err := s.Put(t.Context(), data)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.Get(t.Context(), name); err != nil || !bytes.Equal(got, data) {
			t.Errorf("got %d bytes of %d; %v", len(got), len(data), err)
		}
	}
	if err := overwrite("abd"); err != nil {
		t.Fatal(err)
	}
	if name, _ := s.Put(t.Context(), []byte("abc")); name != abc { // it is there, so it is not sent again
		t.Errorf("the name is %s", name)
	}
	refused(abc, "damaged")

	if _, err := s.Recall(t.Context(), "abc"); err == nil || s.Made(t.Context(), "abc") {
		t.Error("a recipe that was never kept is there")
	}
	for _, made := range []string{"first", "again"} {
		if err := s.Keep(t.Context(), "abc", []byte(made)); err != nil || !s.Made(t.Context(), "abc") {
			t.Fatal(err)
		}
		if got, err := s.Recall(t.Context(), "abc"); err != nil || string(got) != made {
			t.Errorf("got %q; %v", got, err)
		}
	}
}

func TestAFolder(t *testing.T) {
	dir := t.TempDir()
	exercise(t, dir, func(text string) error { return os.WriteFile(filepath.Join(dir, abc), []byte(text), 0o600) })
}

func TestABucket(t *testing.T) {
	backend := clustertest.S3(t)
	exercise(t, "s3://bars/some/where/", func(text string) error {
		_, err := backend.PutObject("bars", "some/where/"+abc, map[string]string{}, strings.NewReader(text), int64(len(text)), nil)
		return err
	})
}

func TestABadPlaceIsNamedButNoKeyIs(t *testing.T) {
	clustertest.S3(t)
	refused := func(where, why string) {
		t.Helper()
		if _, err := store.Open(t.Context(), where); err == nil || !strings.Contains(err.Error(), why) || strings.Contains(err.Error(), clustertest.SecretKey) {
			t.Errorf("%s: want %q, got %v", where, why, err)
		}
	}
	refused(filepath.Join(t.TempDir(), "unmounted"), "not a folder")
	refused("s3://other", "no bucket other")
	refused("gs://bars", "s3://BUCKET")
	refused("s3://me:"+clustertest.SecretKey+"@bars", "keys go in")

	var signed clustertest.Log
	denying := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.Header.Write(&signed)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer denying.Close()
	t.Setenv("AWS_ENDPOINT_URL", denying.URL)
	refused("s3://bars", "check AWS_ACCESS_KEY_ID")
	if sent := signed.String(); !strings.Contains(sent, "Credential="+clustertest.AccessKey) || strings.Contains(sent, clustertest.SecretKey) {
		t.Errorf("the headers were %s", sent)
	}
	t.Setenv("AWS_ENDPOINT_URL", strings.Replace(denying.URL, "//", "//me:"+clustertest.SecretKey+"@", 1))
	refused("s3://bars", "https://HOST")
}
