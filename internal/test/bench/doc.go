// Package bench has only benchmarks. They time whole processes side by side, in
// turn within one run. docs/performance.md has the command and the figures.
package bench
