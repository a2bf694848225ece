package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/nn"
)

// A member is a client or a worker. Those of one build and kernels compute the same bits.
type member struct {
	process, build, kernels string
	threads                 int
}

// identityLayout is how a member shows in Temporal's lists.
const identityLayout = "%s build %s kernels %s threads %d"

func (m member) String() string {
	return fmt.Sprintf(identityLayout, m.process, m.build, m.kernels, m.threads)
}

func thisMember(threads int, device nn.Device) (member, error) {
	path, err := kernel.CPU()
	if err != nil {
		return member{}, err
	}
	host, _ := os.Hostname() // only a label
	info, _ := debug.ReadBuildInfo()
	build, err := buildOf(info)
	return member{
		process: fmt.Sprintf("%d@%s", os.Getpid(), strings.ReplaceAll(host, " ", "-")),
		build:   build, kernels: fmt.Sprintf("%s-%s-%s", runtime.GOARCH, path.Name(), device), threads: parallel.Threads(threads),
	}, err
}

// buildOf identifies the program. A published module is known by its checksum and
// how it was compiled, wherever that was done; any other build, by its executable.
func buildOf(info *debug.BuildInfo) (string, error) {
	h := sha256.New()
	if info != nil && info.Main.Sum != "" {
		fmt.Fprintln(h, info.Main.Sum, info.GoVersion)
		for _, s := range info.Settings {
			if slices.Contains([]string{"-tags", "-gcflags", "GOAMD64", "GOARM64", "GOEXPERIMENT"}, s.Key) {
				fmt.Fprintln(h, s)
			}
		}
		return fmt.Sprintf("%s-%.6x", info.Main.Version, h.Sum(nil)), nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(h, file)
	version := "dev"
	if info != nil && strings.HasPrefix(info.Main.Version, "v") {
		version = info.Main.Version
	}
	return fmt.Sprintf("%s-%.6x", version, h.Sum(nil)), err
}

// ownQueue is where work goes, so that a member of another build or kernels never
// gets any. Workers also poll the queue of the plain name, only to be seen there.
func (l *link) ownQueue() string { return l.Queue + "/" + l.self.build + "/" + l.self.kernels }

// polling returns the workers that were lately seen on a queue. On a large cluster it may miss some.
func (l *link) polling(ctx context.Context, queue string) (workers []member, err error) {
	const lately = 90 * time.Second // a poll lasts a minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	described, err := l.temporal.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil {
		return nil, fmt.Errorf("asking Temporal at %s for its workers: %w", l.Address, err)
	}
	for _, poller := range described.GetPollers() {
		var m member
		_, err := fmt.Sscanf(poller.GetIdentity(), identityLayout, &m.process, &m.build, &m.kernels, &m.threads)
		if err == nil && time.Since(poller.GetLastAccessTime().AsTime()) < lately {
			workers = append(workers, m)
		}
	}
	return workers, nil
}

// refusal says why a worker may not work for m, and is empty if it may.
func (m member) refusal(worker member) string {
	switch {
	case worker.build != m.build:
		return fmt.Sprintf("worker %s is refused: it is build %s, and this is %s; install the same version, or copy this executable to it",
			worker.process, worker.build, m.build)
	case worker.kernels != m.kernels:
		return fmt.Sprintf("worker %s is refused: its %s kernels round differently from this machine's %s; give both the same --device, and one kind of processor or an ASSAY_SIMD that both have",
			worker.process, worker.kernels, m.kernels)
	}
	return ""
}
