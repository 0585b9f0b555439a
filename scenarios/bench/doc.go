// Package bench measures Loupe, each figure beside a peer in the same run.
// docs/performance.md has the results.
package bench
