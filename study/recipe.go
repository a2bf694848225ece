package study

import (
	"embed"
	"strings"

	"github.com/assay/assay/internal/setting"
)

//go:embed recipes/*.toml
var recipes embed.FS

// DefaultRecipe names the recipe that spells out every default.
const DefaultRecipe = "default"

// ForBooks returns the study that runs on an order book when none is given.
func ForBooks() Study {
	text, _ := Recipe("orderbook")
	s, _ := Parse(text) // every recipe is tested
	return s
}

// Recipes lists the ready-made studies.
func Recipes() []string {
	names := []string{DefaultRecipe}
	files, _ := recipes.ReadDir("recipes") // embedded, so it is there
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".toml"))
	}
	return names
}

// Recipe returns a ready-made study as commented TOML. Its first line says what it is.
func Recipe(name string) (string, error) {
	if err := setting.OneOf("recipe", name, Recipes()...); err != nil {
		return "", err
	}
	if name == DefaultRecipe {
		return "# Every key at its default: a small network on ten compact features.\n\n" + Default().TOML(), nil
	}
	_, text := readRecipe(name)
	return text, nil
}

// RecipeCommand returns the subcommand that a recipe is for, with a stand-in for its file: "run PRICES.csv".
func RecipeCommand(name string) string {
	command, _ := readRecipe(name)
	return command
}

// readRecipe parts a recipe's text from the line "#!assay COMMAND" that heads any not meant for run.
func readRecipe(name string) (command, text string) {
	file, _ := recipes.ReadFile("recipes/" + name + ".toml") // the default has no file
	if rest, ok := strings.CutPrefix(string(file), "#!assay "); ok {
		command, text, _ = strings.Cut(rest, "\n")
		return strings.TrimSpace(command), text
	}
	return "run PRICES.csv", string(file)
}
