package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/program"
	"ulika/internal/agents/settings"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// Reader turns the tools off one by one, since Codex has no switch for all. It keeps the user's settings, which name
// the provider and where the login is. Codex always reads the AGENTS.md that lies beside those.
func (Program) Reader(ctx context.Context, start program.ReaderStart) (program.Command, error) {
	catalogue, err := writeCatalogue(ctx, start)
	if err != nil {
		return program.Command{}, err
	}
	servers, err := serversOff(start.Env)
	if err != nil {
		return program.Command{}, err
	}
	argv := []string{start.Path, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"}
	for _, feature := range strings.Fields("apps goals hooks image_generation memories plugins shell_tool sleep_tool view_image") {
		argv = append(argv, "--disable", feature)
	}
	for _, setting := range []string{
		"model_catalog_json=" + settings.Quote(catalogue), servers, "agents.enabled=false", `web_search="disabled"`,
		"tools.experimental_request_user_input.enabled=false", "skills.include_instructions=false",
		"project_doc_max_bytes=0", "notify=[]", `approval_policy="never"`,
	} {
		argv = append(argv, "-c", setting)
	}
	return program.Command{Argv: append(argv, "-"), Env: start.Env}, nil
}

// writeCatalogue copies Codex's list of models without the tools that come with each, which no setting turns off.
func writeCatalogue(ctx context.Context, start program.ReaderStart) (path string, err error) {
	var listed strings.Builder
	runner := command.Runner{Dir: start.Scratch, Env: start.Env, Timeout: 20 * time.Second}
	if result := runner.Exec(ctx, &listed, start.Path, "debug", "models"); result.Outcome != command.OK {
		return "", fmt.Errorf("codex debug models: %s: %s", result.Reason, text.FirstLine(result.Output))
	}
	var catalogue struct {
		Models []map[string]any `json:"models"`
	}
	if err := json.Unmarshal([]byte(listed.String()), &catalogue); err != nil {
		return "", fmt.Errorf("codex debug models: %w", err)
	}
	for _, model := range catalogue.Models {
		model["apply_patch_tool_type"] = nil
		model["tool_mode"] = nil
		model["multi_agent_version"] = nil
		model["experimental_supported_tools"] = []string{}
		model["supports_search_tool"] = false
	}
	content, _ := json.Marshal(catalogue) // it came from JSON
	path = filepath.Join(start.Scratch, "models.json")
	return path, os.WriteFile(path, content, disk.Private)
}

// serversOff returns the setting that disables each of the user's MCP servers.
func serversOff(env []string) (setting string, err error) {
	user := installer{settings.Site{Env: func(name string) string { return command.Variable(env, name) }}}
	var entries []string
	_, err = settings.Plan(settings.ChangeTOML(user.userConfig(), func(f *settings.TOMLFile) {
		servers, _ := f.Get("mcp_servers").(map[string]any)
		for name := range servers {
			entries = append(entries, settings.Quote(name)+"={enabled=false}")
		}
	}))
	return "mcp_servers={" + strings.Join(entries, ",") + "}", err
}

// ReaderAnswer reads the events of the turn.
func (Program) ReaderAnswer(printed string) (words string, tokens int64) {
	last := ""
	for line := range strings.Lines(printed) {
		event := gjson.Parse(line)
		if event.Get("item.type").Str == "agent_message" {
			last = event.Get("item.text").Str
		}
		if event.Get("type").Str == "turn.completed" {
			words = last
			tokens, _ = freshTokens(event.Get("usage"))
		}
	}
	return words, tokens
}
