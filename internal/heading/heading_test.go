package heading_test

import (
	"fmt"

	"github.com/assay/assay/internal/heading"
)

func Example() {
	fmt.Println(heading.Words("Ask_Price 1"), heading.Plain(" Implied Vol (%)"), heading.Plain("Échéance"))
	// Output: [ask price 1] impliedvol échéance
}
