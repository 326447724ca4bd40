package main

import (
	"context"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"ulika/internal/web"
)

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
