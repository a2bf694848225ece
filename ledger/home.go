package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Home returns the folder for the ledger and caches: ASSAY_HOME if it is set,
// or else assay's place in the user's data folder. It creates nothing.
func Home() (string, error) { return homeOn(runtime.GOOS) }

func homeOn(system string) (string, error) {
	if dir := os.Getenv("ASSAY_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	data, fallback := os.Getenv("XDG_DATA_HOME"), ".local/share"
	switch system {
	case "darwin":
		data, fallback = "", "Library/Application Support"
	case "windows":
		data, fallback = os.Getenv("LocalAppData"), "AppData/Local"
	}
	if filepath.IsAbs(data) {
		return filepath.Join(data, "assay"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the ledger (%w); set ASSAY_HOME", err)
	}
	return filepath.Join(user, fallback, "assay"), nil
}
