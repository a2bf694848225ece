// Package stats holds the statistics by which returns and forecasts are judged.
// It knows nothing of markets, and never changes its inputs.
//
// Returns are simple returns, one a bar. Standard deviations divide by n-1;
// skew and kurtosis use 1/n moments, and a normal's kurtosis is 3. A Sharpe
// ratio is per bar unless the function takes the bars per year.
//
// A figure that is undefined is NaN: a ratio of a constant series, anything of
// too few values, of a series that holds a NaN, or of series of unequal length.
package stats
