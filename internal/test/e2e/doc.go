// Package e2e tests a built ulika under the real Claude Code, Codex and Gemini CLI.
//
// Each test has a fresh HOME, a dummy key, a scripted model and a stand-in for Telegram, all on loopback.
// A program is skipped unless ULIKA_TEST_CLAUDE, ULIKA_TEST_CODEX or ULIKA_TEST_GEMINI names its binary.
package e2e
