//go:build !nogpu && (amd64 || arm64)

package gpu

import "golang.org/x/sys/windows"

// openLibrary looks only in the system's folder, never beside the user's files.
func openLibrary(name string) (uintptr, error) {
	handle, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(handle), err
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}
