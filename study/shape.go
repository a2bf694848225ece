package study

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/assay/assay/internal/setting"
)

// Decoding costs the square of either.
const (
	maxKeys  = 20_000
	maxDepth = 16 // parts of a key, and lists or tables inside one another
)

// checkShape refuses TOML that would be slow to decode. It leaves bad syntax to the decoder.
func checkShape(text string) error {
	keys, deepest := 0, 0
	var visit func(node *unstable.Node, depth int)
	visit = func(node *unstable.Node, depth int) {
		if slices.Contains([]unstable.Kind{unstable.KeyValue, unstable.Table, unstable.ArrayTable}, node.Kind) {
			keys++
			for parts := node.Key(); parts.Next(); {
				depth++
			}
		} else if node.Kind == unstable.Array {
			depth++
		}
		deepest = max(deepest, depth)
		for children := node.Children(); children.Next(); {
			visit(children.Node(), depth)
		}
	}
	var parser unstable.Parser
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		visit(parser.Expression(), 0)
	}
	switch {
	case keys > maxKeys:
		return setting.Errorf("", "it has %d keys, and the limit is %d", keys, maxKeys)
	case deepest > maxDepth:
		return setting.Errorf("", "its keys or lists are nested %d deep, and the limit is %d", deepest, maxDepth)
	}
	return nil
}
