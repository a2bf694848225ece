//go:build nogpu || !(linux || darwin || windows) || !(amd64 || arm64)

package gpu

import "errors"

var drivers = []func() ([]Card, error){
	func() ([]Card, error) { return nil, errors.New("this build of assay has no GPU support") },
}
