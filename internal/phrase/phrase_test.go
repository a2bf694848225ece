package phrase_test

import (
	"fmt"

	"github.com/assay/assay/internal/phrase"
)

func ExamplePlural() {
	fmt.Println(phrase.Plural(0, "run"), phrase.Plural(1, "run"), phrase.Plural(3366, "run"))
	// Output: 0 runs 1 run 3,366 runs
}

func ExampleFirst() {
	names := []string{"a", "b", "c", "d"}
	fmt.Println(phrase.First(names, 4))
	fmt.Println(phrase.First(names, 3))
	fmt.Println(phrase.FirstJoined(names, 2, "; "))
	// Output:
	// a, b, c, d
	// a, b, c and 1 more
	// a; b and 2 more
}

func ExampleWithin() {
	names := []string{"a", "b", "c", "d"}
	fmt.Println(phrase.Within(names, 4))
	fmt.Println(phrase.Within(names, 3))
	// Output:
	// a, b, c, d
	// a, b and 2 more
}
