package surface

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/atomicfile"
)

// storedFormat is the version of a stored [Surface]. It changes with the box, the inputs or the layers.
const storedFormat = 1

// Load returns the surface that an earlier call kept in dir, or else trains one
// and keeps it. A damaged file is replaced. If none can be kept, it warns.
func Load(ctx context.Context, dir string, seed int64, threads int) (s *Surface, warnings []string, err error) {
	path := filepath.Join(dir, fmt.Sprintf("heston-v%d-seed%d.json", storedFormat, seed))
	if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &s) == nil &&
		s != nil && s.Format == storedFormat && s.Seed == seed && len(s.Weights) == spec.Params() && s.Checksum == s.checksum() {
		return s, nil, nil
	}
	if s, err = train(ctx, seed, threads); err != nil {
		return nil, nil, err
	}
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(s) })
	}
	if err != nil {
		warnings = []string{fmt.Sprintf("The network could not be kept (%v), so it will be trained again; set ASSAY_HOME to a folder that you can write to.", err)}
	}
	return s, warnings, nil
}

// checksum tells a changed digit, which leaves the file well formed.
func (s *Surface) checksum() uint32 {
	return crc32.ChecksumIEEE(fmt.Append(nil, s.Accuracy, s.Weights))
}
