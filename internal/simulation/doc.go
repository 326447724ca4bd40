// Package simulation has only tests. They play months of random work against the
// real tick, with crashes, outages, lost responses, sleep, clock jumps and merges,
// and judge what the owner's phone received. docs/testing.md has the commands.
package simulation
