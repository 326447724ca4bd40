package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"ulika/internal/web"
)

// links are where the page is.
type links struct {
	URL   string   `json:"url"` // at the listener's own address
	Token string   `json:"token"`
	URLs  []string `json:"urls"` // URL, and then one for each --host
}

func (l links) String() string { return strings.Join(l.URLs, "\n") }

func linksTo(addresses []web.Address, secret string) links {
	var urls []string
	for _, address := range addresses {
		urls = append(urls, address.Link(secret))
	}
	return links{URL: urls[0], Token: secret, URLs: urls}
}

const usualListen = "127.0.0.1:8477"

func (c *cli) serve() *cobra.Command {
	var listen string
	var hosts []string
	command := c.command("serve", "Serve the web page; open the link that it prints",
		"ulika serve\nulika serve --host box.tailnet.example", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			c.longRunning, c.stdoutTaken = true, true
			return nil, c.servePage(ctx, listen, hosts)
		})
	command.Flags().StringVar(&listen, "listen", usualListen, "the `address` to listen on")
	command.Flags().StringArrayVar(&hosts, "host", nil,
		"a `name` by which a proxy or another machine reaches the page: NAME, NAME:PORT or https://NAME; may be repeated")
	return command
}

func (c *cli) servePage(ctx context.Context, listen string, hosts []string) error {
	open, err := c.opener()
	if err != nil {
		return err
	}
	a := open()
	c.warn(a)
	server := &web.Server{Open: open, Secret: web.SecretOf(a)}
	secret, err := server.Secret.Current()
	if err != nil {
		return err
	}
	running := web.Running(ctx, a)
	if len(running) > 0 && listen == usualListen && len(hosts) == 0 {
		fmt.Fprintln(c.stderr, "ulika: the page is already being served")
		return c.print(linksTo(running, secret))
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if len(running) > 0 && errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w; `ulika serve` alone prints the running page's link, and for other flags stop that one first", err)
	} else if err != nil {
		return fmt.Errorf("%w; give another address with --listen 127.0.0.1:PORT", err)
	}
	defer listener.Close()
	bound, err := netip.ParseAddrPort(listener.Addr().String())
	if err != nil {
		return err
	}
	if server.Addresses, err = web.Addresses(bound, hosts); err != nil {
		return err
	}
	defer web.Announce(ctx, a, server.Addresses)()
	if !bound.Addr().IsLoopback() {
		fmt.Fprintln(c.stderr, "ulika: warning: other machines can reach this address, "+
			"and the secret travels unencrypted; a tunnel to loopback is safer")
	}
	if bound.Addr().IsUnspecified() && len(hosts) == 0 {
		fmt.Fprintln(c.stderr, "ulika: for a link that works on another machine, add --host with this one's name or address")
	}
	if err := c.print(linksTo(server.Addresses, secret)); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var printing sync.WaitGroup
	defer printing.Wait()
	defer stop()
	printing.Go(func() { c.printNewLinks(ctx, server, secret) })
	return server.Serve(ctx, listener)
}

// printNewLinks prints the links whenever the secret changes, and says once why there is none.
func (c *cli) printNewLinks(ctx context.Context, server *web.Server, printed string) {
	// A script may read only the first link and close the pipe. Printing the second must not end the server.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		secret, err := server.Secret.Current()
		switch {
		case secret == printed:
		case err != nil:
			fmt.Fprintf(c.stderr, "ulika: the page lets nobody in: %v\n", err)
		default:
			fmt.Fprintln(c.stderr, "ulika: the secret has changed, and only a link with the new one works")
			_ = c.print(linksTo(server.Addresses, secret)) // the page is still served when nobody reads this
		}
		printed = secret
	}
}
