package main

import (
	"context"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"ulika/internal/agent"
	"ulika/internal/runs"
	"ulika/internal/web"
)

func (c *cli) runs() *cobra.Command {
	var q runs.Query
	command := c.verb("runs", "List sub-agent runs, or resume one", "ulika runs --status error\nulika runs resume M-0142 \"Try the other endpoint.\"", cobra.NoArgs,
		func(ctx context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Runs(ctx, q) })
	f := command.Flags()
	f.StringVar(&q.Status, "status", "", "running, completed, error or aborted")
	f.StringVar(&q.Key, "key", "", "only the runs with this key")
	f.StringVar(&q.Cursor, "cursor", "", "where the page before ended")
	f.IntVar(&q.Limit, "limit", runs.DefaultLimit, fmt.Sprint("the size of a page, at most ", runs.MaxLimit))
	choices(command, "status", "running", "completed", "error", "aborted")
	command.AddCommand(
		c.verb("resume KEY [TEXT]", "Continue the sub-agent session behind a key", `ulika runs resume M-0142 "Try the other endpoint."`, cobra.MinimumNArgs(1),
			func(ctx context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
				return a.Resume(ctx, args[0], words("", args[1:]))
			}),
		c.verb("rescan", "Read the OpenCode server again", "ulika runs rescan", cobra.NoArgs,
			func(ctx context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Rescan(ctx) }),
	)
	return command
}

// A link is where the page is.
type link struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func (l link) String() string { return l.URL }

func (c *cli) serve() *cobra.Command {
	var listen string
	server := &web.Server{}
	command := c.command("serve", "Serve the Runs and Today pages; open the link that it prints", "ulika serve\nulika serve --host box.tailnet.example", cobra.NoArgs,
		func(ctx context.Context, _ []string) (_ fmt.Stringer, err error) {
			c.lasting, c.aside = true, true
			if server.Open, err = c.opener(); err != nil {
				return nil, err
			}
			c.warn(server.Open())
			if server.Secret, err = web.Secret(server.Open()); err != nil {
				return nil, err
			}
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
			if err != nil {
				return nil, fmt.Errorf("%w; give another address with --listen 127.0.0.1:PORT", err)
			}
			defer listener.Close()
			if host, _, _ := net.SplitHostPort(listener.Addr().String()); !web.IsLoopback(host) {
				fmt.Fprintln(c.stderr, "ulika: warning: other machines can reach this address, and the secret travels unencrypted; a tunnel to loopback is safer")
				server.Hosts = append(server.Hosts, host)
			}
			if err := c.print(link{"http://" + listener.Addr().String() + "/?token=" + server.Secret, server.Secret}); err != nil {
				return nil, err
			}
			return nil, server.Serve(ctx, listener)
		})
	command.Flags().StringVar(&listen, "listen", "127.0.0.1:8477", "the `address` to listen on")
	command.Flags().StringArrayVar(&server.Hosts, "host", nil, "a `name` by which a tunnel reaches the page; may be repeated")
	return command
}
