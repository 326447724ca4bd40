package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ulika/internal/work/trust"
)

func (c *cli) trust() *cobra.Command {
	var order trust.Order
	command := c.command("trust ['COMMAND']", "Let a command from the ledger run outside the sandbox, or list those that do",
		"ulika trust 'ssh prod ./health'\nulika trust url:10.0.0.5\nulika trust --remove 'ssh prod ./health'\nulika trust --all",
		cobra.MaximumNArgs(1),
		func(ctx context.Context, args []string) (fmt.Stringer, error) {
			if len(args) == 1 {
				a, err := c.usable()
				if err != nil {
					return nil, err
				}
				a.Enter(ctx, c.cwd)
				grant, err := a.Agent().Grant(ctx, args[0])
				if err != nil {
					return nil, err
				}
				order.Grant = &grant
			}
			return trust.File{Home: c.env("HOME"), Disk: c.disk}.Obey(ctx, order)
		})
	command.Flags().BoolVar(&order.All, "all", false,
		"every command on this machine, as in a container that is itself the sandbox")
	command.Flags().BoolVar(&order.Remove, "remove", false, "take the trust away")
	return command
}
