// Package cluster runs a study on many machines, through Temporal.
//
// [Run] puts the bars and the study in a store, and starts up to two workflows,
// whose activities [Work] runs. The first has a costly search fitted on the real
// market, and leaves its models in the store. The second hands out batches of
// surrogates, and counts their answers in order. Payloads hold only hashes,
// indices and statistics.
package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/assay/assay/internal/cluster/store"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/nn"
)

// patience is how long a call to the server may take.
const patience = 10 * time.Second

// Settings say where a cluster is. TLS and keys come from the environment.
type Settings struct {
	Address, Namespace, Queue string
	Store                     string    // a folder, or s3://BUCKET/PREFIX
	Device                    nn.Device // the one that the context trains on
}

// A link is one process's connection to a cluster.
type link struct {
	Settings
	self     member
	temporal client.Client
	store    *store.Store
}

func connect(ctx context.Context, s Settings, threads int, logger *slog.Logger) (_ *link, err error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	l := &link{Settings: s}
	if l.self, err = thisMember(threads, s.Device); err != nil {
		return nil, err
	}
	options := client.Options{
		HostPort: s.Address, Namespace: s.Namespace, Identity: l.self.String(), Logger: log.NewStructuredLogger(logger),
		WorkerHeartbeatInterval: -1, // those only report on the machine
	}
	if err := secure(&options); err != nil {
		return nil, err
	}
	if l.store, err = store.Open(ctx, s.Store); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if l.temporal, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("cannot use Temporal at %s: %w; check --address, TEMPORAL_TLS and TEMPORAL_API_KEY, or start a server with `temporal server start-dev`", s.Address, err)
	}
	if _, err := l.temporal.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: s.Namespace}); err != nil {
		l.temporal.Close()
		return nil, fmt.Errorf("cannot use namespace %s at %s: %w", s.Namespace, s.Address, err)
	}
	return l, nil
}

func (s Settings) validate() error {
	switch {
	case s.Store == "":
		return setting.Errorf("--store", "name a folder that all the machines share, or s3://BUCKET/PREFIX")
	case s.Address == "" || strings.ContainsAny(s.Address, "/@"):
		return setting.Errorf("--address", "write it as HOST:PORT; a key goes in TEMPORAL_API_KEY")
	case s.Namespace == "":
		return setting.Errorf("--namespace", "it is empty; a new server has one called default")
	case s.Queue == "":
		return setting.Errorf("--task-queue", "it is empty; give the same name to the client and its workers")
	}
	return nil
}

// secure reads the variables that Temporal's own tools do. Any of them turns TLS on.
func secure(options *client.Options) error {
	const (
		caPath   = "TEMPORAL_TLS_SERVER_CA_CERT_PATH"
		certPath = "TEMPORAL_TLS_CLIENT_CERT_PATH"
		keyPath  = "TEMPORAL_TLS_CLIENT_KEY_PATH"
	)
	config := &tls.Config{ServerName: os.Getenv("TEMPORAL_TLS_SERVER_NAME")}
	apiKey, ca, cert, key := strings.TrimSpace(os.Getenv("TEMPORAL_API_KEY")), os.Getenv(caPath), os.Getenv(certPath), os.Getenv(keyPath)
	implied := cmp.Or(apiKey, ca, cert, key, config.ServerName) != ""
	switch on, err := strconv.ParseBool(cmp.Or(os.Getenv("TEMPORAL_TLS"), strconv.FormatBool(implied))); {
	case err != nil:
		return setting.Errorf("TEMPORAL_TLS", "write true or false")
	case !on && implied:
		return setting.Errorf("TEMPORAL_TLS", "it is false, but an API key or a certificate is set, and those are only used over TLS")
	case !on:
		return nil
	}
	if ca != "" {
		config.RootCAs = x509.NewCertPool()
		if pem, err := os.ReadFile(ca); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return setting.Errorf(caPath, "give the path of a readable PEM certificate")
		}
	}
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil { // not shown: it would repeat a key that was given in place of its path
			return setting.Errorf(certPath, "give the path of a readable PEM certificate, and that of its key in %s", keyPath)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if options.ConnectionOptions.TLS = config; apiKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(apiKey)
	}
	return nil
}
