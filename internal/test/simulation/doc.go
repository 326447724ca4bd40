// Package simulation has only tests. They play months of random work against the
// real tick, with crashes, outages, lost responses, sleep, clock jumps, merges, and
// several agents in real git repositories, and judge what the owner's phone received.
// docs/testing.md has the commands.
package simulation
