package label

// ClassNames returns the name of each class, or nil for a regression.
func (s Settings) ClassNames() []string {
	switch s.Kind {
	case Direction, Barrier:
		return []string{Sell: "sell", Hold: "hold", Buy: "buy"}
	case UpDown:
		return []string{Down: "down", Up: "up"}
	case Meta:
		return []string{Down: "lost", Up: "won"}
	}
	return nil
}
